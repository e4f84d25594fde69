"""`handrail docs`: a tenant's documents."""

import getpass
import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from handrail.cli.options import (
    DEFAULT_CONFIG,
    AsJson,
    Collections,
    ConfigPath,
    TenantName,
    print_rows,
)
from handrail.errors import HandrailError
from handrail.files import read_text
from handrail.policy.config import Config
from handrail.policy.tenant import Tenant, policy_file
from handrail.terminal import printable

if TYPE_CHECKING:
    from rich.progress import Progress

    from handrail.ingest.metadata import Metadata
    from handrail.store.documents import DocumentStore
    from handrail_validators.documents.library import Library

app = typer.Typer(no_args_is_help=True, help="Add, search and compare documents.")

Text = Annotated[str | None, typer.Option()]
Day = Annotated[str | None, typer.Option(help="A date, such as 2025-01-31.")]


def open_documents(config: Config, tenant: str) -> "DocumentStore":
    from handrail.store.database import Database
    from handrail.store.documents import DocumentStore

    policy_file(config.policies, tenant)
    return DocumentStore(Database.of(config))


@app.command()
def add(
    paths: Annotated[
        list[Path], typer.Argument(help="Markdown, text, HTML, DOCX, PDF, or folders.")
    ],
    tenant: TenantName,
    manifest: Annotated[
        Path | None, typer.Option(help="By default, a folder's manifest.csv.")
    ] = None,
    document_id: Annotated[str | None, typer.Option("--id")] = None,
    title: Text = None,
    version: Text = None,
    effective: Day = None,
    collections: Collections = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List problems; draft a manifest.")
    ] = False,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Add versions of documents. Run it again to resume."""
    from handrail.ingest.importing import Import
    from handrail.ingest.metadata import FIELDS, write_manifest
    from handrail.ingest.reading import SUFFIXES, files_below

    loaded = Config.load(config)
    store, home = open_documents(loaded, tenant), manifest.parent if manifest else paths[0]
    if manifest is None and (home / "manifest.csv").is_file():
        manifest = home / "manifest.csv"
    found = [path for path in files_below(paths) if path != manifest]
    files = [path for path in found if path.suffix.lower() in SUFFIXES or path in paths]
    if not files:
        raise HandrailError(f"Found no documents in {', '.join(map(str, paths))}.")
    given = zip(
        FIELDS, (document_id, title, version, effective, ",".join(collections or ())), strict=True
    )
    flags, limit = (
        {name: value for name, value in given if value},
        loaded.settings.limits.document_size,
    )
    job = Import(store, tenant, getpass.getuser(), limit, flags, _manifest(manifest), dry_run)
    counts: Counter[str] = Counter()
    with _progress() as progress:
        for path in progress.track(files, description="Reading"):
            inside = home.is_dir() and path.resolve().is_relative_to(home.resolve())
            name = path.resolve().relative_to(home.resolve()) if inside else Path(path.name)
            outcome = job.add(name.as_posix(), path)
            counts[outcome.status] += 1
            if outcome.status == "refused":
                print(printable(f"{path}: {outcome.message}"), file=sys.stderr)
            else:
                print(
                    f"{outcome.status} {outcome.message}",
                    file=sys.stderr if dry_run else sys.stdout,
                )
    for path in sorted({*found} - {*files}):
        print(
            printable(f"{path}: passed over, since it is not a kind that Handrail reads."),
            file=sys.stderr,
        )
    if dry_run:
        print(write_manifest(job.draft), end="")
    elif any(
        p.retrieval for p in Tenant.load(policy_file(loaded.policies, tenant)).profiles.values()
    ):
        _with_vectors(loaded, store, tenant)
    if counts["refused"]:
        raise HandrailError(f"{counts['refused']} of {len(files)} files cannot be added.")


@app.command("list")
def list_documents(
    tenant: TenantName,
    as_of: Day = None,
    as_json: AsJson = False,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """List every version, and say which are in force."""
    from handrail.ingest.metadata import read_date
    from handrail.server.views import describe
    from handrail_validators.documents.library import Library

    library = Library(open_documents(Config.load(config), tenant).load(tenant))
    rows = describe(library.scope(read_date(as_of) if as_of else None))
    print_rows(rows, "id version effective retired in_force collections title", as_json)


@app.command()
def search(
    question: str,
    tenant: TenantName,
    as_of: Day = None,
    limit: Annotated[int, typer.Option(min=1)] = 5,
    as_json: AsJson = False,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Show the passages that retrieval would put first."""
    from handrail.ingest.metadata import read_date
    from handrail_validators.documents.search import search as ranked

    loaded = Config.load(config)
    library = _with_vectors(loaded, open_documents(loaded, tenant), tenant)
    passages = ranked(library.scope(read_date(as_of) if as_of else None), [question], limit)
    rows = [
        asdict(p.source) | {"page": p.page, "reference": p.reference, "text": p.text}
        for p in passages
    ]
    print_rows(rows, "reference text", as_json)


@app.command()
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


@app.command()
def correct(
    name: Annotated[str, typer.Argument(metavar="ID@VERSION")],
    tenant: TenantName,
    title: Text = None,
    effective: Day = None,
    collections: Collections = None,
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Correct a version's title, date or collections, on record. Its text never changes."""
    from handrail.ingest.reading import corrections

    changes = corrections(title, effective, ",".join(collections) if collections else None)
    open_documents(Config.load(config), tenant).correct(tenant, name, changes, getpass.getuser())
    print(f"Corrected {name}.")


@app.command()
def retire(
    document_id: Annotated[str, typer.Argument(metavar="ID")],
    tenant: TenantName,
    day: Annotated[str, typer.Option("--from", help="The first day that it is not in force.")],
    config: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Take a document out of force. Questions about earlier dates are still answered from it."""
    from handrail.ingest.metadata import read_date

    first = read_date(day)
    open_documents(Config.load(config), tenant).retire(
        tenant, document_id, first, getpass.getuser()
    )
    print(f"{document_id} is not in force from {first}.")


def _manifest(path: Path | None) -> dict[str, "Metadata"]:
    from handrail.ingest.metadata import read_manifest

    text = read_text(path) if path else ""
    try:
        return read_manifest(text) if path else {}
    except HandrailError as error:
        raise HandrailError(f"{path}: {error}") from None


def _progress() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    return Progress(
        console=Console(stderr=True),
        transient=True,
        disable=not sys.stderr.isatty(),
        redirect_stdout=sys.stdout.isatty(),
    )


def _with_vectors(config: Config, store: "DocumentStore", tenant: str) -> "Library":
    from handrail.server.libraries import vector_keeper
    from handrail_validators.documents.library import Library

    library = Library(store.load(tenant))
    try:
        keeper = vector_keeper(config, store)
    except HandrailError as error:
        print(f"{error}\nRetrieval will use keywords only.", file=sys.stderr)
        return library
    if keeper:
        with _progress() as progress:
            task = progress.add_task("Embedding")
            for done, total in keeper.embed(tenant, library):
                progress.update(task, completed=done, total=total)
        keeper.attach(tenant, library)
    return library
