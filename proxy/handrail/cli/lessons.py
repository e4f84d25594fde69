"""`handrail lessons`: what a tenant's agents are reminded of."""

import getpass
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from handrail.cli.options import (
    DEFAULT_CONFIG,
    AsJson,
    ConfigPath,
    Id,
    TenantName,
    open_database,
    open_documents,
    print_rows,
)
from handrail.policy.config import Config

if TYPE_CHECKING:
    from handrail.store.lessons import LessonStore

app = typer.Typer(no_args_is_help=True, help="List, accept and delete lessons.")


def _open_store(config: Path) -> "LessonStore":
    from handrail.store.lessons import LessonStore

    return LessonStore(open_database(config))


@app.command("list")
def list_lessons(
    tenant: TenantName, as_json: AsJson = False, config: ConfigPath = DEFAULT_CONFIG
) -> None:
    """List a tenant's lessons, newest first."""
    from handrail_validators.documents.library import Library

    scope = Library(open_documents(Config.load(config), tenant).load(tenant)).scope()
    rows = [case.to_json(scope) for case in _open_store(config).all(tenant)]
    print_rows(rows, "id key status text", as_json)


@app.command()
def accept(lesson_id: Id, tenant: TenantName, config: ConfigPath = DEFAULT_CONFIG) -> None:
    """Let a pending lesson into prompts. Read it first: it has a caller's own words."""
    _open_store(config).accept(tenant, lesson_id, getpass.getuser())
    print(f"Accepted {lesson_id}.")


@app.command()
def delete(lesson_id: Id, tenant: TenantName, config: ConfigPath = DEFAULT_CONFIG) -> None:
    """Forget a lesson."""
    _open_store(config).delete(tenant, lesson_id, getpass.getuser())
    print(f"Deleted {lesson_id}.")
