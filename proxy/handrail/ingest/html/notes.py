"""Finds a page's footnotes: a mark that is a link to a later paragraph or item."""

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

_MARK = re.compile(r"\[?(\d{1,4}|[a-z]|[ivx]{1,5}|[*†‡]{1,3})\]?")
_HOLDERS = ("li", "p", "dd", "aside", "div")
_FURTHEST_HOLDER = 4


@dataclass(frozen=True, slots=True)
class Footnote:
    name: str
    sign: str
    """As it is printed. Two notes may have the same."""
    target: LexborNode
    holder: LexborNode


def find_notes(page: LexborHTMLParser) -> dict[int, Footnote]:
    """By the `mem_id` of each mark."""
    awaited: dict[str, list[LexborNode]] = {}
    passed: set[str] = set()
    notes: dict[int, Footnote] = {}
    uses: dict[str, int] = {}
    for element in page.css(":is([id], a[name], a[href^='#'])"):
        names = {element.attributes.get(key) or "" for key in ("id", "name")} - {""}
        passed |= names
        for name in names & awaited.keys():
            marks, holder = awaited.pop(name), _holder(element)
            if holder is not None and not _holds(holder, marks[0]):
                sign = marks[0].text().strip().strip("[]")
                uses[sign] = uses.get(sign, 0) + 1
                unique = sign if uses[sign] == 1 else f"{sign}-{uses[sign]}"
                note = Footnote(unique, sign, element, holder)
                notes |= {mark.mem_id: note for mark in marks}
        target = target_of(element)
        if target and target not in passed and _is_mark(element):
            awaited.setdefault(target, []).append(element)
    return notes


def target_of(element: LexborNode) -> str:
    """Of a link within the page."""
    address = element.attributes.get("href") or ""
    return address[1:] if element.tag == "a" and address.startswith("#") else ""


def _is_mark(link: LexborNode) -> bool:
    """It is raised, in brackets or called a note, unlike the number in "see section 4"."""
    text = link.text().strip()
    if not _MARK.fullmatch(text):
        return False
    is_raised = link.css_first("sup") is not None or (link.parent and link.parent.tag == "sup")
    purpose = f"{link.attributes.get('role')} {link.attributes.get('class')}"
    return bool(is_raised) or text.startswith("[") or "note" in purpose


def _holds(element: LexborNode, mark: LexborNode) -> bool:
    return any(link.mem_id == mark.mem_id for link in element.css("a"))


def _holder(target: LexborNode) -> LexborNode | None:
    """The note's text. What has headings in it is more than a note."""
    element: LexborNode | None = target
    if target.tag == "dt":  # It has the note's number, and the next element its text.
        element = target.next
        while element is not None and not element.is_element_node:
            element = element.next
    for _ in range(_FURTHEST_HOLDER):
        if element is None or element.tag in _HOLDERS:
            break
        element = element.parent
    if element is None or element.tag not in _HOLDERS:
        return None
    if element.tag == "div" and element.mem_id != target.mem_id:
        return None  # It may hold all the notes, or the whole page.
    return None if element.css_first("h1, h2, h3, h4, h5, h6") else element
