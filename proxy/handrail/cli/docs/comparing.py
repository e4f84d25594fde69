"""`handrail docs diff`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from handrail.cli.options import (
    DEFAULT_CONFIG,
    AsJson,
    ConfigPath,
    TenantName,
    open_documents,
    print_json,
)
from handrail.policy.config import Config
from handrail.terminal import without_controls

if TYPE_CHECKING:
    from handrail_validators.documents.document import Document
    from handrail_validators.documents.marking import Marked


def diff(
    document_id: Annotated[str, typer.Argument(metavar="ID")],
    tenant: TenantName,
    old: Annotated[str | None, typer.Argument(help="By default, the last version but one.")] = None,
    new: Annotated[str | None, typer.Argument(help="By default, the last version.")] = None,
    as_json: AsJson = False,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Show every change between two versions, the weightiest first."""
    from handrail.store.versions import versions_to_compare
    from handrail_validators.documents.changes import changes_between

    versions = open_documents(Config.load(config), tenant).named(tenant, document_id)
    before, after = versions_to_compare(versions, old, new)
    if as_json:
        print_json([asdict(change) for change in changes_between(before, after)])
    else:
        print_changes(before, after)


def print_changes(before: "Document", after: "Document") -> None:
    from handrail_validators.documents.changes import changes_between

    changes = changes_between(before, after)
    for change in changes:
        title = without_controls(": ".join(filter(None, [change.kind, change.place])))
        typer.secho(title, bold=True)
        if change.columns:
            typer.secho(f"  {without_controls(' | '.join(change.columns))}", dim=True)
        if change.kind == "moved":
            _print_side(" ", change.marked_after)
        else:
            _print_side("-", change.marked_before)
            _print_side("+", change.marked_after)
        typer.echo()
    if not changes:
        typer.echo("The two texts are the same, word for word.")


def _print_side(sign: str, pieces: "Marked") -> None:
    """Changed words stand in brackets as in `git diff --word-diff`, and in colour on a terminal."""
    opening, closing, colour = ("[-", "-]", "red") if sign == "-" else ("{+", "+}", "green")
    text = ""
    for piece, differs in pieces:
        shown = without_controls(piece)
        if differs and shown.strip():
            text += shown.removesuffix(shown.lstrip())
            text += typer.style(f"{opening}{shown.lstrip()}{closing}", fg=colour)
        else:
            text += shown
    for line in text.splitlines():
        typer.echo(f"{sign} {line}")
