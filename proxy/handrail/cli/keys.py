"""`handrail keys`: the keys in tenants' policy files."""

import sys
from datetime import UTC, datetime
from typing import Annotated

import typer

from handrail.cli.options import (
    DEFAULT_CONFIG,
    AnyTenant,
    AsJson,
    ConfigPath,
    TenantName,
    print_rows,
)
from handrail.policy.config import Config
from handrail.policy.editing import add_key, remove_key
from handrail.policy.keys import digest_of, new_key
from handrail.policy.tenant import Tenant, policy_file, policy_files

app = typer.Typer(no_args_is_help=True, help="Make, list and revoke keys.")


@app.command()
def new(
    tenant: TenantName,
    name: Annotated[str | None, typer.Option(help="Who will hold it.")] = None,
    role: Annotated[str | None, typer.Option(help="A role that rules can refer to.")] = None,
    profile: Annotated[str | None, typer.Option(help="One of the tenant's profiles.")] = None,
    collection: Annotated[list[str] | None, typer.Option(help="Limit it to these.")] = None,
    expires: Annotated[str | None, typer.Option(help="A date, such as 2027-01-31.")] = None,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Print a fresh key, and add its digest to the tenant's policy."""
    key = new_key()
    digest = digest_of(key)
    name = name or f"key-{datetime.now(UTC):%Y%m%d}-{digest[:4]}"
    entry = {
        "name": name,
        "role": role,
        "profile": profile,
        "expires": expires,
        "collections": collection,
    }
    path = policy_file(Config.load(config).policies, tenant)
    add_key(path, {"key": f"sha256:{digest}"} | {k: value for k, value in entry.items() if value})
    print(key)
    print(f"Added `{name}` to {path}. The key is shown only now.", file=sys.stderr)


@app.command("list")
def list_keys(
    tenant: AnyTenant = None, as_json: AsJson = False, config: ConfigPath = DEFAULT_CONFIG
) -> None:
    """List keys by name. The keys themselves are never shown."""
    folder = Config.load(config).policies
    paths = [policy_file(folder, tenant)] if tenant else policy_files(folder).values()
    rows = [
        {"tenant": path.stem, "name": key.label}
        | key.model_dump(mode="json", include={"role", "profile", "expires"})
        | {"status": "expired" if key.expired else "active"}
        for path in paths
        for key in Tenant.load(path).keys
    ]
    print_rows(rows, "tenant name role profile expires status", as_json)


@app.command()
def revoke(
    name: Annotated[str, typer.Argument(help="The key's name, as `list` shows it.")],
    tenant: TenantName,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Remove a key from the tenant's policy."""
    remove_key(policy_file(Config.load(config).policies, tenant), name)
    print(f"Revoked `{name}`. A running server stops accepting it within two seconds.")
