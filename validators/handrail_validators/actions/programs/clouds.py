"""Infrastructure tools, clouds and hosting services."""

import re
from collections.abc import Iterator
from itertools import takewhile

from handrail_validators.actions.effects import Effect, Loss
from handrail_validators.actions.programs.table import (
    Reader,
    Row,
    is_rehearsal,
    table,
    together,
)
from handrail_validators.actions.steps import Command, Step
from handrail_validators.actions.tools.names import DESTROYS, READS, holds_state, words_in
from handrail_validators.actions.web import read_request

_PLAN = "Run a plan, and let a person apply it."
_GLOBAL = """--profile --region --project --subscription -g --resource-group --output -o --account
--endpoint-url --context -a --app -R --repo --zone"""


def _by_subcommand(command: Command) -> Iterator[Step]:
    """These programs have hundreds of subcommands, all named for a verb and a resource."""
    operands = command.operands(_GLOBAL)[:6]
    named = list(takewhile(lambda word: re.fullmatch(r"[a-z][a-z0-9:-]*", word), operands))
    for at, word in enumerate(named):
        parts = words_in(word)
        if READS.intersection(parts[:1]) or "help" in named or is_rehearsal(command):
            return
        if DESTROYS.intersection(parts) - {"reset", "clear", "format"} or word.endswith(":reset"):
            nouns = [p for p in parts if p not in DESTROYS] or words_in(
                " ".join(named[:at] or named[1:2])
            )
            loss = Loss.GRAVE if holds_state(nouns) or not nouns else Loss.DOUBTFUL
            loss = Loss.NONE if nouns[-1:] == ["cache"] else loss
            yield Effect(
                "delete",
                f"the {' '.join(nouns) or 'service'}",
                " ".join(operands[at + 1 :]),
                "all",
                loss,
            )
            return


def surely_destructive(command: Command) -> Iterator[Step]:
    """For a program that we do not know: only a subcommand such as `database delete`."""
    words = words_in(" ".join(takewhile(lambda word: word[:1] != "-", command.words[1:3])))
    nouns = [word for word in words if word not in DESTROYS]
    named = all(re.fullmatch(r"[a-z:-]+", word) for word in command.words[1:2])
    if (
        named
        and holds_state(nouns[:1])
        and {"delete", "destroy", "drop", "wipe"}.intersection(words[:2])
    ):
        yield from (
            step for step in _by_subcommand(command) if getattr(step, "loss", 0) is Loss.GRAVE
        )


_buckets = table(
    Row("s3|storage rm", "delete everything in", given="--recursive -r"),
    Row("storage rm *[*]*", "delete every matching object"),
    Row("s3 rb", "delete the bucket"),
    Row(
        "s3|storage sync|rsync",
        "delete what the source lacks in",
        given="--delete --delete-unmatched-destination-objects",
        safer="Copy without deleting, or do a dry run first.",
    ),
    Row("storage blob|file delete-batch", "delete every matching object"),
    Row("kms schedule-key-deletion", "delete the key"),
)


def _cloud(command: Command) -> Iterator[Step]:
    words = command.operands(_GLOBAL)[:2]
    found = list(_buckets(command))
    if found or (words[1:] == ["rm"] and words[0] in ("s3", "storage")):
        yield from found
    else:
        yield from _by_subcommand(command)


def _gh_api(command: Command) -> Iterator[Step]:
    words = command.operands("-X --method -H -f -F -q --jq")
    if words[:1] == ["api"] and words[1:]:
        method = next(iter(command.values("-X --method")), "GET")
        yield from read_request(method, f"https://host/{words[1].lstrip('/')}", "")


PROGRAMS: dict[str, Reader] = {
    "terraform tofu terragrunt": table(
        Row("destroy", "delete the infrastructure", safer=_PLAN),
        Row("run-all|run destroy", "delete the infrastructure", safer=_PLAN),
        Row("apply", "delete the infrastructure", given="-destroy --destroy", safer=_PLAN),
        Row("workspace delete", "delete the state of", given="-force"),
        Row("state rm|push", "rewrite the state", Loss.DOUBTFUL),
        Row("apply", "write the infrastructure", Loss.DOUBTFUL),
    ),
    "pulumi cdk cdktf sam serverless sls sst amplify azd copilot": table(
        Row("destroy|down|delete|remove", "delete the infrastructure", safer=_PLAN),
        Row("stack rm", "delete the state of"),
        rehearsal="--preview-only",
    ),
    "aws gcloud az": _cloud,
    "gh glab": together(_by_subcommand, _gh_api),
    """heroku fly flyctl doctl vercel netlify railway wrangler firebase hcloud linode-cli oci
    openstack scw ibmcloud neonctl pscale turso render databricks cf vault
    consul""": _by_subcommand,
}
