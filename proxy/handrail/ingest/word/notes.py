"""Finds the footnote or endnote that a mark refers to, and names it as Word does."""

import re

from handrail.ingest.numerals import numeral
from handrail.ingest.word.package import Element, Package, W, child, is_on, value, whole

_USUAL_FORMS = {"footnote": "decimal", "endnote": "lowerRoman"}


class Notes:
    def __init__(self, package: Package) -> None:
        self.parts = {kind: package.take(f"{kind}s") for kind in _USUAL_FORMS}
        self._unread = {
            (kind, note.get(f"{W}id")): note for kind, part in self.parts.items() for note in part
        }
        self._forms, self._next = {}, {}
        section, settings = child(package.body, "sectPr"), package.take("settings")
        for kind, usual in _USUAL_FORMS.items():
            own, general = child(section, f"{kind}Pr"), child(settings, f"{kind}Pr")
            self._forms[kind] = value(own, "numFmt") or value(general, "numFmt") or usual
            self._next[kind] = whole(value(own, "numStart") or value(general, "numStart"), 1)
        self._uses: dict[str, int] = {}

    def take(self, kind: str, mark: Element) -> tuple[str, Element] | None:
        """The note's name and content. Each is given once."""
        note = self._unread.pop((kind, mark.get(f"{W}id")), None)
        if note is None:
            return None
        if is_on(mark.get(f"{W}customMarkFollows")):
            return self._unique(_take_own_sign(mark, note)), note
        self._next[kind] += 1
        return self._unique(numeral(self._next[kind] - 1, self._forms[kind])), note

    def _unique(self, sign: str) -> str:
        name = re.sub(r"[\s\[\]\\|]", "", sign)[:20] or "note"
        self._uses[name] = self._uses.get(name, 0) + 1
        return name if self._uses[name] == 1 else f"{name}-{self._uses[name]}"


def _take_own_sign(mark: Element, note: Element) -> str:
    """An author's own sign, such as *, is typed after the mark and again before the note."""
    typed = next(mark.itersiblings(f"{W}t"), None)
    if typed is None:
        return ""
    sign, typed.text = (typed.text or "").strip(), ""
    opening = note.find(f".//{W}t")
    if opening is not None:
        opening.text = (opening.text or "").removeprefix(sign)
    return sign
