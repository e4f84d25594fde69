"""Reads the text files that people give Handrail, however they were saved."""

from pathlib import Path

from handrail.errors import HandrailError


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except HandrailError as error:
        raise HandrailError(f"{path}: {error}") from None
    except OSError as error:
        raise HandrailError(f"{path}: {error.strerror or 'it cannot be read'}.") from None


def decode(data: bytes) -> str:
    """Line breaks come out as LF."""
    try:
        text = _detected(data) if b"\0" in data else data.decode()
    except UnicodeDecodeError:
        text = _detected(data)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _detected(data: bytes) -> str:
    from charset_normalizer import from_bytes

    match = from_bytes(
        data, cp_isolation=["utf_16", "cp1252"], threshold=1.0, language_threshold=1.0
    ).best()
    if match is None or "\0" in str(match):
        raise HandrailError("this is not text in UTF-8, UTF-16 or Windows-1252.")
    return str(match)
