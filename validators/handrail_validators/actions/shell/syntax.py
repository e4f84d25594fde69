"""Parses shell text within bounds of time and memory, which tree-sitter does not keep itself."""

from time import thread_time

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from handrail_validators.actions.steps import TooComplex

_BASH = Language(tree_sitter_bash.language())
_CHUNK = 2048
_SECONDS, _SECONDS_A_BYTE = 0.05, 4e-6
_MOST_PIPES = 1000


def parse(source: str) -> Node:
    data = source.encode(errors="replace")
    if data.count(b"|") > _MOST_PIPES and _pipes_in(data) > _MOST_PIPES:
        raise TooComplex(f"it has more than {_MOST_PIPES:,} pipes")
    if len(data) > _CHUNK:
        _parse_in_time(data)
    return Parser(_BASH).parse(data).root_node


def _pipes_in(data: bytes) -> int:
    """How many of its `|` are pipes, and not text as in a heredoc.

    A syntax error after a long pipeline takes quadratic memory, so each is parsed as `&` instead.
    """
    count, nodes = 0, [_parse_in_time(data.replace(b"|&", b"& ").replace(b"|", b"&"))]
    while nodes:
        node = nodes.pop()
        count += node.type == "&" and data[node.start_byte] == ord("|")
        nodes += node.children
    return count


def _parse_in_time(data: bytes) -> Node:
    """Recovering from errors takes quadratic time, so the input is ended early if that shows."""
    deadline, late = thread_time() + _SECONDS + len(data) * _SECONDS_A_BYTE, False

    def read(offset: int, _point: object) -> bytes:
        nonlocal late
        late = late or thread_time() > deadline
        return b"" if late else data[offset : offset + _CHUNK]

    root = Parser(_BASH).parse(read).root_node
    if late:
        raise TooComplex("it is too far from valid shell syntax")
    return root
