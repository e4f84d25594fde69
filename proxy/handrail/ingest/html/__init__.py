"""Reads an HTML page as a browser shows it, without its navigation."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from handrail.errors import HandrailError
from handrail.ingest.converted import Converted
from handrail.ingest.html.body import BodyReader
from handrail.ingest.html.looks import Look
from handrail.ingest.markdown.writing import left_out, write
from handrail.ingest.metadata import Metadata, split_front_matter


def read_html(data: bytes) -> tuple[Metadata, Converted]:
    page = LexborHTMLParser(data, encoding=True)
    if page.body is None:
        raise HandrailError("it only frames other pages. Save the one that has the text.")
    own = _take_front_matter(page.body)
    reader = BodyReader(page)
    blocks = reader.blocks(page.body, Look())
    return own, write(blocks, left_out(reader.struck, reader.hidden))


def _take_front_matter(body: LexborNode) -> Metadata:
    """To the parser it is the page's first text."""
    first = body.first_child
    if first is None or not first.is_text_node:
        return {}
    own, rest = split_front_matter(first.text())
    first.replace_with(rest)
    return own
