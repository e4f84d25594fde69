"""Temporary files for indexes. Each is named for its content, so that workers' equal ones are one.

The first worker to let go of a file removes its name. The others keep what they opened.
"""

import hashlib
import mmap
import tempfile
import threading
import weakref
from contextlib import suppress
from pathlib import Path
from typing import IO


def mapped(folder: Path, content: memoryview) -> mmap.mmap:
    with _opened(folder, content) as file:
        memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    _remove_with(memory, file)
    return memory


class Stowed:
    """Read as it is needed. A worker that is alone has no folder, and its file no name."""

    def __init__(self, folder: Path | None, content: memoryview) -> None:
        self._lock = threading.Lock()
        self._file = _opened(folder, content) if folder else tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        if folder:
            _remove_with(self, self._file)
        else:
            self._file.write(content)
            self._file.flush()

    def read(self, start: int, end: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(end - start)


def _opened(folder: Path, content: memoryview) -> IO[bytes]:
    path = folder / hashlib.sha256(content).hexdigest()
    while True:  # Another worker may remove the name at any moment.
        with suppress(FileNotFoundError):
            return path.open("rb")
        with tempfile.NamedTemporaryFile(dir=folder) as draft, suppress(FileExistsError):
            draft.write(content)
            draft.flush()
            path.hardlink_to(draft.name)


def _remove_with(user: object, file: IO[bytes]) -> None:
    weakref.finalize(user, Path(file.name).unlink, missing_ok=True).atexit = False
