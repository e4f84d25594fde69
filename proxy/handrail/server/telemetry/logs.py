"""Logs: JSON lines for machines, or readable lines on a terminal."""

import logging
import sys
import traceback
from datetime import UTC, datetime

from handrail.codec import Json, dumps
from handrail.terminal import printable


def configure_logging(level: int = logging.INFO) -> None:
    # What no line shows is not gathered: see "Optimization" in Python's logging how-to.
    logging._srcfile = None
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    handler = logging.StreamHandler()
    handler.setFormatter(_Readable() if sys.stderr.isatty() else _JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    # uvicorn advises installing a WebSocket library whenever a client tries one.
    logging.getLogger("uvicorn.error").addFilter(lambda r: "WebSocket" not in str(r.msg))
    logging.getLogger("handrail").setLevel(level)


def _fields(record: logging.LogRecord) -> Json:
    """An exception's message may quote a request, so only its type and place are logged."""
    fields = {key: value for key, value in getattr(record, "fields", {}).items() if value}
    if record.exc_info and (error := record.exc_info[1]):
        frames = traceback.extract_tb(error.__traceback__)[-12:]
        fields["exception"] = type(error).__name__
        fields["stack"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
    return fields


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        head = {"time": time, "level": record.levelname.lower(), "event": record.getMessage()}
        return dumps(head | _fields(record)).decode()


class _Readable(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields, time = _fields(record), self.formatTime(record, "%H:%M:%S")
        if hasattr(record, "rulings"):
            ending = " ".join(fields[key] for key in ("verdict", "error") if key in fields)
            lines = [f"{time} {fields['tenant']} {ending} {fields['id']}"]
            lines += [f"{' ' * 8} {r.guard} ({r.action}): {r.message}" for r in record.rulings[:20]]
        else:
            details = " ".join(f"{key}={value}" for key, value in fields.items())
            lines = f"{time} {record.getMessage()} {details}".splitlines()
        return "\n".join(map(printable, lines))
