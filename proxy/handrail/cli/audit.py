"""`handrail audit`: the record of each exchange."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from handrail.cli.options import (
    DEFAULT_CONFIG,
    AnyTenant,
    AsJson,
    ConfigPath,
    print_json,
    print_rows,
)
from handrail.errors import HandrailError
from handrail.policy.config import Config

if TYPE_CHECKING:
    from handrail.store.audit import AuditTrail, Record

app = typer.Typer(no_args_is_help=True, help="Read the audit trail.")


def _open_trail(config: Path) -> "AuditTrail":
    from handrail.store.audit import AuditTrail
    from handrail.store.database import Database

    return AuditTrail(Database(Config.load(config).store))


@app.command("list")
def list_records(
    tenant: AnyTenant = None,
    limit: Annotated[int, typer.Option(min=1, max=10**9)] = 50,
    as_json: AsJson = False,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """List the latest records, newest first."""
    rows = [record.to_json() for record in _open_trail(config).latest(tenant, limit)]
    print_rows(rows, "id created tenant key model status verdict", as_json)


@app.command()
def show(
    receipt_id: Annotated[str, typer.Argument(metavar="ID")], config: ConfigPath = DEFAULT_CONFIG
) -> None:
    """Print the record of one receipt, as JSON."""
    print_json(find_record(config, receipt_id).to_json())


def find_record(config: Path, record_id: str) -> "Record":
    record = _open_trail(config).get(record_id)
    if record is None:
        raise HandrailError(f"There is no record {record_id}.")
    return record
