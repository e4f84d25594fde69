"""`handrail docs add`."""

import getpass
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from handrail.cli.docs.progress import embed_if_retrieving, progress_bar
from handrail.cli.options import (
    DEFAULT_CONFIG,
    Collections,
    ConfigPath,
    Day,
    TenantName,
    Text,
    open_documents,
)
from handrail.errors import HandrailError
from handrail.files import read_text
from handrail.policy.config import Config
from handrail.terminal import printable

if TYPE_CHECKING:
    from handrail.ingest.metadata import Metadata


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
    with progress_bar() as progress:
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
    else:
        embed_if_retrieving(loaded, store, tenant)
    if counts["refused"]:
        raise HandrailError(f"{counts['refused']} of {len(files)} files cannot be added.")


def _manifest(path: Path | None) -> dict[str, "Metadata"]:
    from handrail.ingest.metadata import read_manifest

    text = read_text(path) if path else ""
    try:
        return read_manifest(text) if path else {}
    except HandrailError as error:
        raise HandrailError(f"{path}: {error}") from None
