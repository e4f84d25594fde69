"""Reads an HTML page as a browser shows it, without its navigation."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from handrail.errors import HandrailError
from handrail.files import decode
from handrail.ingest.converted import Converted
from handrail.ingest.html.body import BodyReader
from handrail.ingest.html.looks import Look
from handrail.ingest.markdown.writing import left_out, write
from handrail.ingest.metadata import Metadata, split_front_matter

_MISREAD = re.compile("[\x80-\x9f\ufffd]")
"""What Windows-1252 gives if a page names no encoding, or calls it ISO-8859-1 as many do."""


def read_html(data: bytes) -> tuple[Metadata, Converted]:
    page = LexborHTMLParser(data, encoding=True)
    if _MISREAD.search(page.text()):
        page = LexborHTMLParser(decode(data))
    if page.body is None:
        raise HandrailError("it only frames other pages. Save the one that has the text.")
    own = _take_front_matter(page.body)
    reader = BodyReader(page)
    blocks = reader.blocks(page.body, Look())
    return own, write(
        blocks, left_out("struck out", reader.struck) + left_out("hidden", reader.hidden)
    )


def _take_front_matter(body: LexborNode) -> Metadata:
    """To the parser it is the page's first text."""
    first = body.first_child
    if first is None or not first.is_text_node:
        return {}
    own, rest = split_front_matter(first.text())
    first.replace_with(rest)
    return own
