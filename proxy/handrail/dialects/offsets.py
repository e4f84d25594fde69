"""Keeps annotations pointing at their text when it is edited."""

from bisect import bisect_right

from handrail.codec import Json


class Offsets:
    """Maps offsets in a text as the model wrote it to offsets in the text as delivered."""

    def __init__(self, written: int = 0) -> None:
        self.written = written
        self._read = 0
        self._origin = written
        self._edits: list[tuple[int, int, int]] = []

    def add(self, text: str, replaces: int | None) -> None:
        """`text` is the model's own, unless it `replaces` that many characters."""
        self.written += len(text)
        if replaces is None:
            self._read += len(text)
        else:
            self._edits.append((self._read, self._read + replaces, self.written))
            self._read += replaces

    def remap(self, annotation: Json) -> Json | None:
        """None if an edit cut into either end of what the annotation points at."""
        moved = dict(annotation)
        for key in ("start_index", "end_index", "index"):
            offset = annotation.get(key)
            if isinstance(offset, int):
                character = offset if key == "start_index" else offset - 1
                at = bisect_right(self._edits, character, key=lambda edit: edit[0])
                _, end, new_end = self._edits[at - 1] if at else (0, 0, self._origin)
                if offset < end:
                    return None
                moved[key] = new_end + offset - end
        return moved
