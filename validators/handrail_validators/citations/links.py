"""Finds the web addresses that an answer gives as sources, and that nothing gave to it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from handrail_validators.citations.judgement import Judgement
from handrail_validators.citations.names import SOURCES
from handrail_validators.citations.pieces import URL
from handrail_validators.citations.supplied import page_as_written, page_of

_LINK = re.compile(rf"(?<!!)\[(?P<text>[^\[\]]{{1,300}})\]\((?P<target>{URL})\)|<?(?P<url>{URL})>?")
_CUE = re.compile(rf"(?i)\b(?:{SOURCES}|reference)[*_]*:|^\s*\[\^?\d{{1,3}}\]:? ")


class Link(NamedTuple):
    start: int
    end: int
    url: str
    text: str


def false_links(sentence: str, judgement: Judgement, *, listed: bool) -> Iterator[Link]:
    """With no sources to compare with, as when the provider does the searching, there are none."""
    supplied = judgement.supplied
    for found in _LINK.finditer(sentence):
        link = Link(*found.span(), found["target"] or found["url"], found["text"] or "")
        is_source = listed or bool(_CUE.search(sentence, 0, found.start()))
        if supplied.gives_sources:
            hosts = {url.partition("/")[0] for url in supplied.urls}
            is_sibling = page_of(link.url).partition("/")[0] in hosts
            is_checked = is_source or bool(link.text) or is_sibling
        else:
            # The library does not know where its documents are published.
            names_document = link.text or judgement.about
            is_checked = is_source and bool(judgement.catalogue.in_force) and not names_document
        if is_checked and not _is_real(link.url, judgement):
            yield link


def _is_real(url: str, judgement: Judgement) -> bool:
    page = page_of(url)
    spellings = {page, page_as_written(url)}
    if judgement.is_allowed(url, page) or any(map(judgement.catalogue.links_to, spellings)):
        return True
    is_site = "/" not in page
    return any(
        given == page or (is_site and given.startswith(f"{page}/"))
        for given in judgement.supplied.urls
    )
