"""The options that commands share, and their way of listing things."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from handrail.codec import Json

DEFAULT_CONFIG = Path("handrail.yaml")
DEFAULT_PORT = 8787

ConfigPath = Annotated[Path, typer.Option("--config", help="The configuration file.")]
TenantName = Annotated[str, typer.Option("--tenant", help="The name of a policy file's tenant.")]
AnyTenant = Annotated[str | None, typer.Option("--tenant", help="Only this tenant's.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, default=str))


def print_rows(rows: Sequence[Json], columns: str, as_json: bool) -> None:
    """JSON has every field; the table has `columns`."""
    if as_json:
        print_json(rows)
        return
    if not rows:
        print("There are none.")
        return
    table = Table(box=None, pad_edge=False)
    for column in columns.split():
        table.add_column(column, overflow="fold", no_wrap=column == "id")
    for row in rows:
        table.add_row(*(Text(_cell(row.get(name))) for name in columns.split()))
    console = Console()
    (console if console.is_terminal else Console(width=1000)).print(table)


def _cell(value: object) -> str:
    text = (
        ", ".join(value)
        if isinstance(value, list)
        else "yes"
        if value is True
        else str(value or "")
    )
    return printable(" ".join(text.split())) or "-"


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)
