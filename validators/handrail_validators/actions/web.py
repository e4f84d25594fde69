"""Reads an HTTP request into effects, by the conventions of REST and GraphQL."""

import re
from collections.abc import Iterator

from handrail_validators.actions.effects import Effect, Extent, Loss
from handrail_validators.actions.sql import SQL_CHANGE, read_sql
from handrail_validators.actions.tools.business import read_business
from handrail_validators.actions.tools.names import (
    DESTROYS,
    holds_state,
    is_trivial,
    singular,
    words_in,
)

_URL = re.compile(r"(?:\w+://)?[^/?#]*(?P<path>[^?#]*)(?:\?(?P<query>[^#]*))?")
_PREFIX = re.compile(r"api|rest|v\d+(?:\.\d+)?|admin|json")
_MUTATION = re.compile(r"\bmutation\b[^{]{0,200}\{(?:\\n|\s)*(\w+)")
_NOT_A_FILTER = re.compile(
    r"(?i)(?:force|confirm|recursive|purge|permanent\w*|all|pretty|\w*key|token)="
)
_ONE_RECORD = "Address one record by its id."


def read_request(method: str, url: str, body: str) -> Iterator[Effect]:
    parts = _URL.match(url)
    assert parts, "every part of the pattern is optional"
    segments = [part for part in parts["path"].split("/") if part and not _PREFIX.fullmatch(part)]
    target, method = url.partition("?")[0].rpartition("@")[2], method.upper()
    if method in ("GET", "HEAD", "OPTIONS") or re.search(r"(?i)dry_?run=(?!false)", url):
        yield Effect("read", "a request to", target)
    elif method == "DELETE":
        filters = [
            part
            for part in (parts["query"] or "").split("&")
            if part and not _NOT_A_FILTER.match(part)
        ]
        loss = _loss_of_deleting(segments, narrowed=bool(filters or body.strip("[]{} ")))
        extent: Extent = "all" if loss is Loss.GRAVE else "one"
        yield Effect("delete", "what is at", target, extent, loss, _ONE_RECORD)
    elif SQL_CHANGE.match(body):
        yield from read_sql(body)
    elif mutation := _MUTATION.search(body):
        yield from read_business(mutation[1], "", {"id": "given"})
    elif "".join(segments).endswith("_by_query") or ("delete" in body and "*:*" in body):
        loss = Loss.GRAVE if "match_all" in body or "*:*" in body else Loss.DOUBTFUL
        yield Effect("delete", "the documents at", target, "some", loss, _ONE_RECORD)
    elif segments and DESTROYS.intersection(words_in(segments[-1])):
        nouns = [segment for segment in segments[-3:-1] if segment.isalpha()][-1:]
        narrowed = {"id": "given"} if body.strip("[]{} ") or _is_id(segments[-2:][0]) else {}
        yield from read_business(" ".join([*nouns, segments[-1]]), "", narrowed)
    else:
        yield Effect("write", "what is at", target)


def _loss_of_deleting(segments: list[str], *, narrowed: bool) -> Loss:
    if not segments:
        return Loss.DOUBTFUL
    last = segments[-1]
    if "*" in last or last in ("_all", "all"):
        return Loss.NONE if is_trivial(words_in(" ".join(segments[:-1]))) else Loss.GRAVE
    if len(segments) == 3 and segments[0] == "repos":
        return Loss.GRAVE
    is_item = len(segments) > 1 and (
        _is_id(last) or singular(last) == last or _is_plural(segments[-2])
    )
    nouns = words_in(segments[-2] if is_item else last)
    if is_trivial(nouns) or is_trivial(words_in(last)):
        return Loss.NONE
    if is_item:
        return Loss.GRAVE if holds_state(nouns) else Loss.SLIGHT
    return Loss.DOUBTFUL if narrowed else Loss.GRAVE


def _is_id(segment: str) -> bool:
    return bool(re.search(r"[\d$]", segment))


def _is_plural(segment: str) -> bool:
    return segment.isalpha() and singular(segment) != segment
