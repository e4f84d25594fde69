"""`handrail docs`: a tenant's documents."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from handrail.cli.options import DEFAULT_CONFIG, AsJson, ConfigPath, TenantName, print_rows
from handrail.errors import HandrailError
from handrail.policy.config import Config
from handrail.policy.tenant import policy_file

if TYPE_CHECKING:
    from handrail.store.documents import DocumentStore

app = typer.Typer(no_args_is_help=True, help="Add and list documents.")


def open_documents(config: Config, tenant: str) -> "DocumentStore":
    from handrail.store.database import Database
    from handrail.store.documents import DocumentStore

    policy_file(config.policies, tenant)
    return DocumentStore(Database(config.store))


@app.command()
def add(
    paths: Annotated[list[Path], typer.Argument(help="Markdown files, or folders of them.")],
    tenant: TenantName,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Add versions of documents. Front matter gives id, title, version and effective."""
    from handrail.ingest import document_files, read_document

    loaded = Config.load(config)
    store, files, refused = open_documents(loaded, tenant), list(document_files(paths)), 0
    if not files:
        raise HandrailError(f"Found no Markdown files in {', '.join(map(str, paths))}.")
    for path in files:
        try:
            document = read_document(path, loaded.settings.limits.document_size)
            outcome = "added" if store.add(tenant, document) else "unchanged"
            print(f"{outcome} {document.id}@{document.version}, effective {document.effective}")
        except HandrailError as error:
            refused += 1
            print(f"{path}: {str(error).removeprefix(f'{path}: ')}", file=sys.stderr)
    if refused:
        raise HandrailError(f"{refused} of {len(files)} files were not added.")


@app.command("list")
def list_documents(
    tenant: TenantName, as_json: AsJson = False, config: ConfigPath = DEFAULT_CONFIG
) -> None:
    """List every version, and say which are in force today."""
    from handrail_validators.documents.library import Library

    documents = open_documents(Config.load(config), tenant).load(tenant)
    scope = Library(documents).scope()
    rows = [
        {"id": d.id, "version": d.version, "title": d.title, "effective": d.effective}
        | {"in_force": d in scope}
        for d in documents
    ]
    print_rows(rows, "id version effective in_force title", as_json)
