"""Programs that download, call an API, or make one place mirror another."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import urlsplit

from handrail_validators.actions.effects import Effect, Loss
from handrail_validators.actions.paths import deleting
from handrail_validators.actions.programs.table import Reader, Row, is_rehearsal, table
from handrail_validators.actions.steps import Command, Step, Stream
from handrail_validators.actions.web import read_request

_NO_DELETE = "Copy without deleting, or do a dry run first."
_CLUSTERED_METHOD = re.compile(r"-[A-Za-z]+X([A-Z]+)")
_DATA = "-d --data --data-raw --data-binary --json --post-data --body-data -F --form -T"


def _rsync(command: Command) -> Iterator[Step]:
    mirrors = any(flag.startswith("--del") for flag in command.flags)
    names = command.operands("-e --exclude --include --filter -f --rsh --exclude-from")
    if mirrors and names and not (is_rehearsal(command) or command.has("-n --list-only")):
        effect = deleting(command.place.path(names[-1].rpartition(":")[2] or "~"), recursive=True)
        yield replace(effect, thing="what the source lacks in", safer=_NO_DELETE)


def _download(command: Command) -> Iterator[Step]:
    curl, body = command.program == "curl", " ".join(command.values(_DATA))
    methods = command.values("-X --request" if curl else "--method")
    methods += [found[1] for word in command.words if (found := _CLUSTERED_METHOD.fullmatch(word))]
    operands = command.operands(f"-X --request -H --header -o -u -A -b -w {_DATA}")
    urls = [word for word in operands if "/" in word or word.startswith("$")]
    names = command.values("-o --output" if curl else "-O --output-document")
    for url in urls or command.values("--url"):
        yield from read_request(methods[0] if methods else "POST" if body else "GET", url, body)
        if command.has("-O --remote-name") if curl else not names:
            names.append(posixpath.basename(urlsplit(url.replace("[", "")).path))
    for name in names:
        command.place.files.write(command.place.path(name), Stream(downloaded=True))


def _httpie(command: Command) -> Iterator[Step]:
    words = command.operands("-a --auth -A")
    if len(words) > 1 and words[0].isalpha():
        yield from read_request(words[0], words[1], " ".join(words[2:]))


PROGRAMS: dict[str, Reader] = {
    "rsync": _rsync,
    "curl wget": _download,
    "http https xh": _httpie,
    "rclone": table(
        Row("sync|bisync", "delete what the source lacks in", safer=_NO_DELETE),
        Row("purge|delete", "delete everything in"),
        rehearsal="-n",
    ),
    "gsutil s3cmd s5cmd mc azcopy b2": table(
        Row("rm|del|remove", "delete everything in", given="-r -R --recursive"),
        Row("rm|del *[*]*", "delete every matching object"),
        Row("rb", "delete the bucket"),
        Row(
            "rsync|sync|mirror",
            "delete what the source lacks in",
            given="-d --delete --delete-removed --remove --delete-destination",
            safer=_NO_DELETE,
        ),
        rehearsal="-n",
    ),
    "lftp": lambda command: [
        Effect("delete", "what the source lacks at the mirror", "", "all", Loss.GRAVE, _NO_DELETE)
        for line in command.values("-e -c")
        if "mirror" in line and "--delete" in line and "--dry-run" not in line
    ],
    "hdfs hadoop": table(Row("dfs|fs", "delete everything in", given="-rmr -skipTrash -R -r")),
}
