"""Removes the lines that only lead about a document, such as "Back to top" under each section."""

from collections import Counter

from handrail.ingest.word.package import Element, W

_FEWEST = 5


def remove_navigation(body: Element) -> None:
    """A link that does not recur may be a cross-reference, which the text needs."""
    paragraphs = {paragraph: _letters(paragraph) for paragraph in body.iterchildren(f"{W}p")}
    linked: Counter[str] = Counter()
    for paragraph, letters in paragraphs.items():
        links = [link for link in paragraph.iter(f"{W}hyperlink") if link.get(f"{W}anchor")]
        if letters and "".join(map(_letters, links)) == letters:
            linked[letters] += 1
    for paragraph, letters in paragraphs.items():
        # Some copies lose their links, but the heading that they lead to is no copy.
        if linked[letters] >= _FEWEST and paragraph.find(f".//{W}bookmarkStart") is None:
            body.remove(paragraph)


def _letters(element: Element) -> str:
    return "".join(filter(str.isalnum, "".join(t.text or "" for t in element.iter(f"{W}t"))))
