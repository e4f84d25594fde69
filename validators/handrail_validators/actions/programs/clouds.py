"""Infrastructure tools, clouds and hosting services."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from handrail_validators.actions.effects import Effect, Loss
from handrail_validators.actions.programs.table import Reader, Row, is_rehearsal, table, together
from handrail_validators.actions.programs.transfers import NO_DELETE
from handrail_validators.actions.steps import Command, Step
from handrail_validators.actions.tools.names import DESTROYS, READS, holds_state, words_in
from handrail_validators.actions.web import read_request

_PLAN = "Run a plan, and let a person apply it."
_GLOBAL = """--profile --region --project --subscription -g --resource-group --output -o --account
--endpoint-url --context -a --app -R --repo --zone"""


def _by_subcommand(command: Command) -> Iterator[Effect]:
    """These programs have hundreds of subcommands, all named for a verb and a resource."""
    operands = command.operands(_GLOBAL)[:6]
    named = list(takewhile(lambda word: re.fullmatch(r"[a-z][a-z0-9:-]*", word), operands))
    for at, word in enumerate(named):
        parts = words_in(word)
        if READS.intersection(parts[:1]) or "help" in named or is_rehearsal(command):
            return
        if DESTROYS.intersection(parts) - {"reset", "clear", "format"} or word.endswith(":reset"):
            nouns = [part for part in parts if part not in DESTROYS]
            nouns = nouns or words_in(" ".join(named[:at] or named[1:2]))
            loss = Loss.GRAVE if holds_state(nouns) or not nouns else Loss.DOUBTFUL
            if nouns[-1:] == ["cache"]:
                loss = Loss.NONE
            thing = " ".join(nouns) or "service"
            yield Effect("delete", f"the {thing}", " ".join(operands[at + 1 :]), "all", loss)
            return


def surely_destructive(command: Command) -> Iterator[Step]:
    """For a program that we do not know: only a subcommand such as `database delete`."""
    words = words_in(" ".join(takewhile(lambda word: word[:1] != "-", command.words[1:3])))
    nouns = [word for word in words if word not in DESTROYS]
    named = all(re.fullmatch(r"[a-z:-]+", word) for word in command.words[1:2])
    destroys = {"delete", "destroy", "drop", "wipe"}.intersection(words[:2])
    if named and destroys and holds_state(nouns[:1]):
        yield from (effect for effect in _by_subcommand(command) if effect.loss is Loss.GRAVE)


_buckets = table(
    Row("s3|storage rm --recursive -r", "delete everything in"),
    Row("storage rm *[*]*", "delete every matching object"),
    Row("s3 rb", "delete the bucket"),
    Row(
        "s3|storage sync|rsync --delete --delete-unmatched-destination-objects",
        "delete what the source lacks in",
        safer=NO_DELETE,
    ),
    Row("storage blob|file delete-batch", "delete every matching object"),
    Row("kms schedule-key-deletion", "delete the key"),
)


def _cloud(command: Command) -> Iterable[Step]:
    found = list(_buckets(command))
    removes_objects = command.operands(_GLOBAL)[:2] in (["s3", "rm"], ["storage", "rm"])
    return found if found or removes_objects else _by_subcommand(command)


def _gh_api(command: Command) -> Iterator[Step]:
    words = command.operands("-X --method -H -f -F -q --jq")
    if words[:1] == ["api"] and words[1:]:
        method = command.value("-X --method", "GET")
        yield from read_request(method, f"https://host/{words[1].lstrip('/')}", "")


PROGRAMS: dict[str, Reader] = {
    "terraform tofu terragrunt": table(
        Row("destroy", "delete the infrastructure", safer=_PLAN),
        Row("run-all|run destroy", "delete the infrastructure", safer=_PLAN),
        Row("apply -destroy --destroy", "delete the infrastructure", safer=_PLAN),
        Row("workspace delete -force", "delete the state of"),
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
