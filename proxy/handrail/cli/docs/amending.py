"""`handrail docs correct` and `retire`, which leave a version's text alone."""

import getpass
from typing import Annotated

import typer

from handrail.cli.options import (
    DEFAULT_CONFIG,
    Collections,
    ConfigPath,
    Day,
    Id,
    TenantName,
    Text,
    open_documents,
)
from handrail.moments import read_date
from handrail.policy.config import Config


def correct(
    name: Annotated[str, typer.Argument(metavar="ID@VERSION")],
    tenant: TenantName,
    title: Text = None,
    effective: Day = None,
    collections: Collections = None,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Correct a version's title, date or collections, on record. Its text never changes."""
    from handrail.ingest.metadata import corrections

    changes = corrections(title, effective, ",".join(collections) if collections else None)
    open_documents(Config.load(config), tenant).correct(tenant, name, changes, getpass.getuser())
    print(f"Corrected {name}.")


def retire(
    document_id: Id,
    tenant: TenantName,
    day: Annotated[str, typer.Option("--from", help="The first day that it is not in force.")],
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Take a document out of force. Questions about earlier dates are still answered from it."""
    first, store = read_date(day), open_documents(Config.load(config), tenant)
    store.retire(tenant, document_id, first, getpass.getuser())
    print(f"{document_id} is not in force from {first}.")
