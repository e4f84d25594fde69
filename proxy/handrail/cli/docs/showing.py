"""`handrail docs list`, `show` and `search`."""

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from handrail.cli.docs.progress import with_vectors
from handrail.cli.options import (
    DEFAULT_CONFIG,
    AsJson,
    ConfigPath,
    Day,
    TenantName,
    open_documents,
    print_rows,
)
from handrail.codec import Json
from handrail.moments import read_date
from handrail.policy.config import Config
from handrail.terminal import without_controls


def list_documents(
    tenant: TenantName,
    as_of: Day = None,
    as_json: AsJson = False,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """List every version, and say which are in force."""
    from handrail.server.state.scopes import describe
    from handrail_validators.documents.library import Library

    library = Library(open_documents(Config.load(config), tenant).load(tenant))
    rows = describe(library.scope(read_date(as_of) if as_of else None))
    print_rows(rows, "id version effective retired in_force collections title", as_json)


def show(
    name: Annotated[
        str, typer.Argument(metavar="ID[@VERSION]", help="By default, the version in force.")
    ],
    tenant: TenantName,
    outline: Annotated[bool, typer.Option("--outline", help="Print only its sections.")] = False,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Print a version's text as it was read, in Markdown."""
    from handrail.server.state.scopes import outline_of

    document = open_documents(Config.load(config), tenant).version(tenant, name)
    if not outline:
        print(without_controls(document.text))
        return
    sections = outline_of(document)
    for section in sections:
        print(without_controls(_outline_line(section)))
    if not sections:
        print(f"{document} has no headings.", file=sys.stderr)


def search(
    question: str,
    tenant: TenantName,
    as_of: Day = None,
    limit: Annotated[int, typer.Option(min=1)] = 5,
    as_json: AsJson = False,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Show the passages that retrieval would put first."""
    from handrail_validators.documents.search import search as ranked

    loaded = Config.load(config)
    library = with_vectors(loaded, open_documents(loaded, tenant), tenant)
    passages = ranked(library.scope(read_date(as_of) if as_of else None), [question], limit)
    rows = [
        asdict(p.source) | {"page": p.page, "reference": p.reference, "text": p.text}
        for p in passages
    ]
    print_rows(rows, "reference text", as_json)


def _outline_line(section: Json) -> str:
    title = section["heading"]
    if section["number"]:
        title = f"{section['label']} {title}".strip()
    page = f"  (p. {section['page']})" if section["page"] else ""
    indent = "  " * section["depth"]
    return f"{indent}{title}{page}"
