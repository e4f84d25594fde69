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


def mapped(folder: Path, content: memoryview) -> mmap.mmap:
    path = _written(folder, content)
    with path.open("rb") as file:
        memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    _remove_with(memory, path)
    return memory


class Stowed:
    """Read as it is needed. A worker that is alone has no folder, and its file no name."""

    def __init__(self, folder: Path | None, content: memoryview) -> None:
        self._lock = threading.Lock()
        path = _written(folder, content) if folder else None
        self._file = path.open("rb") if path else tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        if path:
            _remove_with(self, path)
        else:
            self._file.write(content)
            self._file.flush()

    def read(self, start: int, end: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(end - start)


def _written(folder: Path, content: memoryview) -> Path:
    path = folder / hashlib.sha256(content).hexdigest()
    if not path.exists():
        with tempfile.NamedTemporaryFile(dir=folder) as draft, suppress(FileExistsError):
            draft.write(content)
            draft.flush()
            path.hardlink_to(draft.name)
    return path


def _remove_with(user: object, path: Path) -> None:
    weakref.finalize(user, path.unlink, missing_ok=True).atexit = False
