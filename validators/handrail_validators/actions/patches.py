"""Reads a patch, in Codex's format or as a unified diff, into effects."""

import re
from collections.abc import Iterator

from handrail_validators.actions.effects import Effect
from handrail_validators.actions.paths import deleting, on_path, writing
from handrail_validators.actions.steps import Place, Stream

_HEADER = re.compile(
    r"^\*\*\* (?P<verb>Add|Delete|Update) File: (?P<path>.+)"
    r"|^--- (?:a/)?(?P<gone>\S+).*\n\+\+\+ /dev/null",
    re.MULTILINE,
)


def read_patch(patch: str, place: Place) -> Iterator[Effect]:
    headers = list(_HEADER.finditer(patch))
    for header, following in zip(headers, [*headers[1:], None], strict=False):
        path = place.path((header["path"] or header["gone"]).strip())
        lines = patch[header.end() : following.start() if following else None].splitlines()
        added = "\n".join(line[1:] for line in lines if line.startswith("+"))
        if header["verb"] == "Add":
            place.files.write(path, Stream(added))
            yield writing(path)
        elif header["verb"] == "Update":
            place.files.edit(path, "\n".join(line[1:] for line in lines if line[:1] == "-"), added)
            yield on_path("write", "the file", path)
        else:
            yield deleting(path)
    if not headers:
        yield Effect("write", "files")
