"""`handrail docs diff`."""

from dataclasses import asdict
from typing import Annotated

import typer

from handrail.cli.options import (
    DEFAULT_CONFIG,
    AsJson,
    ConfigPath,
    TenantName,
    open_documents,
    print_rows,
)
from handrail.errors import HandrailError
from handrail.policy.config import Config


def diff(
    document_id: Annotated[str, typer.Argument(metavar="ID")],
    tenant: TenantName,
    old: Annotated[str | None, typer.Argument(help="By default, the last version but one.")] = None,
    new: Annotated[str | None, typer.Argument(help="By default, the last version.")] = None,
    as_json: AsJson = False,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Show what changed in substance between two versions."""
    from handrail.store.documents import find_version
    from handrail_validators.grounding.changes import changes_between

    versions = open_documents(Config.load(config), tenant).load(tenant, document_id)
    if len(versions) < 2:
        raise HandrailError(f"`{document_id}` has {len(versions)} versions, and a diff needs two.")
    before = find_version(f"{document_id}@{old}", versions) if old else versions[-2]
    after = find_version(f"{document_id}@{new}", versions) if new else versions[-1]
    print_rows(
        list(map(asdict, changes_between(before, after))), "section kind before after", as_json
    )
