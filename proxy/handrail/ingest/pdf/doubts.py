"""Says what looks doubtful about a reading, and refuses a file that cannot be read whole."""

from collections.abc import Iterator

from handrail.errors import HandrailError
from handrail.ingest.pdf.blocks import Block, Paragraph
from handrail.ingest.pdf.page import UNNAMED, Page

_MOST_NAMED = 8


def refuse_scans(pages: list[Page]) -> None:
    """A cover or a diagram among pages of text is no reason to refuse them."""
    if not any(page.words for page in pages):
        raise HandrailError("it has no text, so it may be scanned. Run OCR on it first.")
    pictures = _pictures(pages)
    inside = [number for number in pictures if number != 1]
    allowed = max(1, len(pages) / 5) if len(pages) > 2 else 0
    if len(inside) > allowed:
        raise HandrailError(f"page {inside[0]} is scanned, and has no text. Run OCR on it first.")


def doubts(pages: list[Page], blocks: list[Block], counted: bool, restored: bool) -> Iterator[str]:
    if restored:
        yield 'Its fonts misname joined letters such as "ti", so they were taken from a word list.'
    if counted:
        yield "The margin numbers are pictures, so they were counted from 1. Check the last one."
    if pictures := _pictures(pages):
        yield f"There is a picture and no text on {_named(pictures)}. If it is a scan, run OCR."
    if unreadable := [page.number for page in pages if _is_unreadable(page)]:
        yield (
            f"The fonts on {_named(unreadable)} do not say what some of their characters are. "
            "Export the file again, or run OCR on it."
        )
    if struck := [page.number for page in pages if page.struck]:
        yield f"Text that is struck through on {_named(struck)} was left out."
    paragraphs = [block for block in blocks if isinstance(block, Paragraph)]
    headings = sum(bool(paragraph.depth) for paragraph in paragraphs)
    if not headings and len(pages) > 3:
        yield "No headings were found, so passages can be cited only by page or paragraph."
    elif headings > max(20, 0.6 * len(paragraphs)):
        yield f"{headings} of {len(paragraphs)} paragraphs look like headings. Check the outline."
    if scattered := sorted({p.page for p in paragraphs if _is_scattered(p)}):
        yield f"Some text on {_named(scattered)} may be a table or a chart, but was read as lines."


def _pictures(pages: list[Page]) -> list[int]:
    """The pages that have no text, and are mostly covered by pictures."""
    found = []
    for page in pages:
        covered = sum(picture.width * picture.height for picture in page.pictures)
        if not page.words and covered > page.box.width * page.box.height / 2:
            found.append(page.number)
    return found


def _is_unreadable(page: Page) -> bool:
    """One unknown character alone is usually a bullet."""
    return any(UNNAMED.search(word.text, 1) for word in page.words)


def _is_scattered(paragraph: Paragraph) -> bool:
    return any(
        sum(any(map(str.isdigit, piece.text)) for piece in line.pieces) > 2
        for line in paragraph.lines
    )


def _named(numbers: list[int]) -> str:
    if len(numbers) == 1:
        return f"page {numbers[0]}"
    named = ", ".join(map(str, numbers[:_MOST_NAMED]))
    more = len(numbers) - _MOST_NAMED
    return f"pages {named} and {more} more" if more > 0 else f"pages {named}"
