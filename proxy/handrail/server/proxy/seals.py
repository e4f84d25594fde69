"""How a reply is recognised when a client sends it back, and the seal that follows from that.

An entry is named and encrypted by the conversation itself, so only who has that can read it.
"""

import zlib
from base64 import urlsafe_b64encode
from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import groupby
from typing import NamedTuple

from cryptography.fernet import Fernet, InvalidToken

from handrail.codec import Json, dumps, loads
from handrail.dialects.amendment import Exchange
from handrail.dialects.wire import objects
from handrail_validators.conversation import ToolCall, Turn, strings_in

_SHORTEST_RANDOM_ID = 20
_FEWEST_CHARACTERS = 10


class Reply(NamedTuple):
    """What the model said in one exchange."""

    question: str
    turns: Sequence[Turn]
    start: int
    """Where its turns stand among the conversation's."""
    asked_in: int
    """The exchange in which the user last spoke."""

    @property
    def first_call(self) -> ToolCall | None:
        return next((call for turn in self.turns for call in turn.calls), None)

    @property
    def random_id(self) -> str:
        """Some providers number their calls from zero, after zeros or after the tool's name."""
        call = self.first_call
        rest = call.id.replace(call.name, "") if call else ""
        is_random = len(rest) >= _SHORTEST_RANDOM_ID and len(set(rest)) >= _FEWEST_CHARACTERS
        return call.id if call and is_random else ""

    @property
    def mark(self) -> str:
        """It is the same however a client has joined the reply's parts, or spelt its calls."""
        call = self.first_call
        if call and self.random_id:
            return call.id
        said = [call.id, call.name, *sorted(strings_in(call.arguments))] if call else []
        text = "".join(said or [turn.text for turn in self.turns]).encode(errors="surrogatepass")
        return sha256(text.translate(None, b" \t\r\n")).hexdigest()[:32]


def replies_in(turns: Sequence[Turn]) -> Iterator[Reply]:
    """One for each exchange, so the last may be empty."""
    question, asked_in, number, start, is_reply = "", 0, 0, 0, False
    for is_reply, group in groupby(turns, lambda turn: turn.role == "assistant"):
        own = list(group)
        if is_reply:
            yield Reply(question, own, start, asked_in)
            number += 1
        elif questions := [turn.text for turn in own if turn.role == "user"]:
            question, asked_in = questions[-1], number
        start += len(own)
    if not is_reply:
        yield Reply(question, [], start, asked_in)


class Seal(NamedTuple):
    secret: bytes

    @property
    def name(self) -> str:
        return f"history_{sha256(self.secret).hexdigest()}"

    def close(self, entry: Json) -> dict[str, Json]:
        """As an item for the store, by its name."""
        sealed = self._cipher().encrypt(zlib.compress(dumps(entry), 1))
        return {self.name: {"sealed": sealed.decode()}}

    def open(self, items: dict[str, Json]) -> Json | None:
        """One that is damaged is as one that has expired, so the conversation can go on."""
        try:
            entry: Json = loads(zlib.decompress(self._cipher().decrypt(items[self.name]["sealed"])))
        except (KeyError, InvalidToken):
            return None
        return entry

    def _cipher(self) -> Fernet:
        return Fernet(urlsafe_b64encode(self.secret))


class Seals:
    """A call's random id names its conversation, even if the client has since cut that short.

    Any other reply needs all that went before it, since two users can be given the same words.
    """

    def __init__(
        self,
        owner: tuple[str, str, str | None],
        preamble: str,
        exchanges: Sequence[Exchange],
        replies: Sequence[Reply],
    ) -> None:
        """`owner` is the API, the key's name and the end user."""
        self._owner, self._preamble = owner, preamble
        self._exchanges, self._replies = exchanges, replies
        self._before: list[bytes] = []

    def of(self, number: int, reply: Reply) -> Seal:
        if reply.random_id:
            return self._seal(reply.question, reply.mark)
        return self._seal(self._preamble, self._up_to(number).hex(), reply.mark)

    def of_aside(self, reply: Reply) -> Seal:
        return self._seal(["aside", reply.question], reply.mark)

    def name_in_format_1(self, reply: Reply, call: ToolCall) -> str:
        """Of an aside, which that format did not seal."""
        named = [*self._owner[:2], call.id, call.name, reply.question]
        return f"aside_{sha256(dumps(named)).hexdigest()}"

    def _seal(self, *context: object) -> Seal:
        return Seal(sha256(dumps([*self._owner, *context])).digest())

    def _up_to(self, number: int) -> bytes:
        digests = self._before
        for at in range(len(digests), number + 1):
            earlier = digests[-1] + self._replies[at - 1].mark.encode() if at else b""
            asked = [_essence(message) for message in self._exchanges[at].asked]
            digests.append(sha256(earlier + dumps(asked)).digest())
        return digests[number]


def _essence(message: Json) -> list[object]:
    """Clients move their cache marks, and send one text now as a string and now as a part."""
    content = message.get("content") or message.get("output")
    if not isinstance(content, list):
        return [content]
    return [
        part.get("text") or {key: part[key] for key in sorted(part) if key != "cache_control"}
        for part in objects(content)
    ]
