"""Leaves one reading of a part: with tracked changes accepted, and each drawing only once."""

from handrail.ingest.word.package import Element, W, child

_ALTERNATIVES = "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent"
_REMOVALS = (f"{W}del", f"{W}moveFrom", f"{W}cellDel")
_CHANGES = (*_REMOVALS, f"{W}ins", f"{W}moveTo")


def has_tracked_changes(part: Element) -> bool:
    return next(part.iter(*_CHANGES), None) is not None


def settle(part: Element) -> None:
    for alternatives in list(part.iter(_ALTERNATIVES)):
        with_text = [one for one in alternatives if one.find(f".//{W}t") is not None]
        alternatives[:] = (with_text or list(alternatives))[:1]
    for removal in list(part.iter(*_REMOVALS)):
        holder = removal.getparent()
        if holder is not None and holder.tag in (f"{W}trPr", f"{W}tcPr"):
            _remove(holder.getparent())
        else:
            removal.clear()  # One on a paragraph's mark stays, for `joins_the_next`.


def joins_the_next(paragraph: Element) -> bool:
    """The mark that ended it was deleted, so it is no paragraph of its own."""
    mark = child(paragraph, "pPr", "rPr")
    return mark is not None and any(setting.tag in _REMOVALS for setting in mark)


def _remove(element: Element | None) -> None:
    parent = None if element is None else element.getparent()
    if element is not None and parent is not None:
        parent.remove(element)
