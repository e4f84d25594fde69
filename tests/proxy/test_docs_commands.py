"""`handrail docs`, run in this process, on both kinds of store."""

import hashlib
import io
import json
import sys
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace
from unicodedata import normalize

import numpy as np
import pytest
from sqlalchemy import event, text

from handrail.cli import main
from handrail.errors import HandrailError
from handrail.ingest import importing, reading, rereading
from handrail.ingest.vectors import VectorKeeper
from handrail.policy.tenant import Tenant
from handrail.server.state import libraries
from handrail.store.audit import AuditTrail, Search
from handrail.store.database import Database
from handrail.store.documents import DocumentStore
from handrail.store.past_libraries import PastLibraries
from handrail.store.policies import InForce, PolicyStore
from handrail.store.retention import purge_records
from handrail.store.verification import verify
from rig.home import Home

PAGE = "<h1>Fees</h1><p>The desk is closed on Sundays.</p>"


@pytest.fixture
def database(store):
    with closing(Database(store)) as database:
        yield database


@pytest.fixture
def docs(store, tmp_path, monkeypatch, capsys):
    home = Home(tmp_path, store=store)
    home.tenant("acme")
    monkeypatch.chdir(tmp_path)

    def run(*arguments, typed=""):
        monkeypatch.setattr(sys, "argv", ["handrail", "docs", *arguments, "--tenant", "acme"])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(code=ended.value.code, out=out, err=err)

    return run


@pytest.fixture
def add(docs, tmp_path):
    def add(content=PAGE, *options, file="fees.html", name="fees", version="1"):
        (tmp_path / file).write_text(content)
        day = f"202{version}-01-01"
        return docs("add", file, "--id", name, "--version", version, "--effective", day, *options)

    return add


@pytest.fixture
def upgrade(monkeypatch):
    """Stands in for a later release, whose readers make something else of the same file."""

    def read_as(word):
        def convert(name, data):
            fields, converted = reading.convert(name, data)
            changed = converted.text.replace("Sundays", word)
            return fields, replace(converted, text=changed, warnings=("Page 2 looks odd.",))

        for module in (importing, rereading):
            monkeypatch.setattr(module, "convert", convert)

    return read_as


def run_sql(database, statement):
    with database.writing() as connection:
        connection.execute(text(statement))


def events(database):
    return list(AuditTrail(database).find(Search(), oldest_first=True))


def test_show_prints_the_text_or_the_outline_of_a_version(docs, add):
    written = "# Fees\n\n<!-- page 2 -->\n\n## 4.2 Late Payment\n\nDue in {}\u00a0days.\x1b[2J"
    add(written.format(30), file="a.md")
    add(written.format(45), "--effective", "2202-01-01", file="a.md", version="2")
    assert docs("show", "fees").out == written.format(30).replace("\x1b", "?") + "\n"
    assert docs("show", "fees@2", "--outline").out.endswith("\n  4.2 Late Payment  (p. 2)\n")
    assert "Did you mean `fees`?" in docs("show", "feez").err


def test_diff_marks_the_changed_words(docs, add):
    add()
    add(PAGE.replace("closed", "open"), version="2")
    assert docs("diff", "fees").out == (
        "wording: Fees\n"
        "- The desk is [-closed-] on Sundays.\n"
        "+ The desk is {+open+} on Sundays.\n\n"
    )
    (change,) = json.loads(docs("diff", "fees", "2", "1", "--json").out)
    assert (change["section"], change["before"]) == ("Fees", "The desk is open on Sundays.")


@pytest.mark.parametrize("options", [(), ("--dry-run",)])
def test_a_readers_warnings_are_printed(add, upgrade, options):
    upgrade("Sundays")
    done = add(PAGE, *options)
    assert (done.code, "fees.html: warning: Page 2 looks odd." in done.err) == (0, True)


def test_a_manifests_unused_parts_are_named_and_fail_nothing(docs, tmp_path):
    (folder := tmp_path / "hr").mkdir()
    for name in ("congés.txt", "été.txt"):
        (folder / normalize("NFD", name)).write_text("Ask first.")
    rows = "".join(
        f"{name}.txt,d{at},1,2024-01-01,Ann\n" for at, name in enumerate(["congés", "été", "gone"])
    )
    (folder / "manifest.csv").write_text(f"file,id,version,effective,owner\n{rows}")
    done = docs("add", normalize("NFD", "hr/congés.txt"), "--manifest", "hr/manifest.csv")
    assert (done.code, done.out) == (0, "added d0@1, effective 2024-01-01\n")
    for named in ("column `owner` is unknown", "line 4 names gone.txt", "also lists été.txt,"):
        assert named in done.err
    (folder / "stray.txt").write_text("Stray.")
    assert "stray.txt: warning: The manifest has no row for it." in docs("add", "hr").err


def test_the_same_original_is_unchanged_however_it_reads_and_another_is_refused(
    add, upgrade, database
):
    add()
    assert add(f"{PAGE}\n").out == "unchanged fees@1\n"
    upgrade("holidays")
    again = add()
    assert (again.code, again.out.split(".")[0]) == (0, "unchanged fees@1")
    assert "`handrail docs reread fees@1` would improve" in again.out
    other = add(PAGE.replace("closed", "open"))
    assert (other.code, "another text" in other.err) == (2, True)
    (added,) = events(database)
    sha256 = hashlib.sha256(PAGE.encode()).hexdigest()
    assert added.entry["original"] == {"name": "fees.html", "sha256": sha256, "size": len(PAGE)}


def test_rereading_takes_a_version_a_document_or_all(docs, add, upgrade):
    for name, version in [("fees", "1"), ("fees", "2"), ("gates", "1")]:
        add(name=name, version=version)
    upgrade("holidays")

    def reread(*arguments):
        lines = docs("reread", *arguments).out.splitlines()
        return [line.split(".")[0] for line in lines if "@" in line]

    assert "{+holidays+}" in docs("reread", "--dry-run").out
    assert reread("fees@2") == ["reread fees@2"]
    assert reread("fees") == ["reread fees@1", "unchanged fees@2"]
    assert reread() == ["unchanged fees@1", "unchanged fees@2", "reread gates@1"]
    assert "holidays" in docs("show", "gates").out


def test_each_revision_keeps_its_text_even_after_a_purge(docs, add, upgrade, database):
    add()
    for word in ("Mondays", "Fridays"):
        upgrade(word)
        docs("reread")
    added, first, second = (record.entry for record in events(database))
    assert (first["former_digest"], second["former_digest"]) == (added["digest"], first["digest"])
    assert verify(database, "acme").problem is None
    purge_records(database, "acme", days=0)
    view, past = (
        {"as_of": "2025-01-01", "pins": {}, "collections": None},
        PastLibraries(database, "acme"),
    )
    scopes = [past.scope(view | {"revision": revision}) for revision in (1, 2, 3)]
    days = [scope.in_force["fees"].text.split()[-1] for scope in scopes]
    assert days == ["Sundays.", "Mondays.", "Fridays."]
    assert docs("reread").out.startswith("unchanged")


def test_without_an_original_a_new_reading_needs_confirmation(docs, add, upgrade, database):
    add()
    run_sql(database, "DELETE FROM originals")
    upgrade("holidays")
    again = add()
    assert (again.code, "reads differently from the stored text" in again.out) == (0, True)
    assert (docs("reread").code, docs("reread", "fees@1").code) == (0, 2)
    assert "fees@VERSION" in docs("reread", "fees", "fees.html").err
    for typed in ("", "n\n"):
        asked = docs("reread", "fees@1", "fees.html", typed=typed)
        assert (asked.code, "{+holidays+}" in asked.out) == (2, True)
    assert docs("reread", "fees@1", "fees.html", "--yes", "--dry-run").code == 0
    assert len(events(database)) == 1
    assert docs("reread", "fees@1", "fees.html", typed="y\n").code == 0
    upgrade("weekends")
    docs("reread", "fees@1")
    assert "weekends" in docs("show", "fees").out


def test_a_kept_original_is_never_replaced(docs, add, database, tmp_path):
    add()
    run_sql(database, "DELETE FROM originals")
    assert docs("reread", "fees@1", "fees.html", "--yes").code == 0
    (tmp_path / "other.html").write_text("<p>Anything goes.</p>")
    refused = docs("reread", "fees@1", "other.html", "--yes")
    assert (refused.code, "is not its original" in refused.err) == (2, True)
    assert "No such file" in docs("reread", "fees@1", "absent.html").err


def test_other_markdown_is_refused_even_without_an_original(add, database):
    add("The desk is closed.", file="a.md")
    run_sql(database, "DELETE FROM originals")
    assert add("The desk is open.", file="a.md").code == 2


def test_a_damaged_original_is_named_and_the_others_are_still_reread(docs, add, upgrade, database):
    add(name="fees")
    add(name="gates")
    run_sql(database, "UPDATE originals SET sha256 = '0' WHERE id = 'fees'")
    upgrade("holidays")
    done = docs("reread")
    assert (done.code, "does not match its hash" in done.err) == (2, True)
    assert done.out.startswith("reread gates@1")


def test_a_reading_is_not_kept_over_one_that_came_between(docs, add, upgrade, database):
    add()
    rereader = rereading.Rereader(store := DocumentStore(database), "acme", "root")
    upgrade("holidays")
    shown = rereader.read(store.version("acme", "fees"))
    upgrade("weekends")
    docs("reread")
    with pytest.raises(HandrailError, match="just reread"):
        rereader.keep(shown)


def test_loading_a_library_reads_no_original(add, database):
    add()
    queries = []
    with database.reading() as connection:
        event.listen(connection.engine, "before_cursor_execute", lambda *a: queries.append(a[2]))
    held = DocumentStore(database).holdings("acme")
    assert (held.revision, *map(str, held.documents)) == (1, "fees@1")
    assert {"originals" in query for query in queries} == {False}


@pytest.fixture
def embedded(monkeypatch):
    """The texts that a server has embedded."""
    embedded = []

    def embedder(texts):
        embedded.extend(texts)
        return np.ones((len(texts), 4), np.int8)

    embedder.name = "ones"
    monkeypatch.setattr(libraries, "vector_keeper", lambda _, store: VectorKeeper(embedder, store))
    return embedded


def test_a_server_embeds_a_new_reading(docs, add, upgrade, database, embedded):
    served = libraries.Libraries(None, DocumentStore(database))
    add()
    served.refresh()
    served.embed(["acme"], seconds=60)
    upgrade("holidays")
    docs("reread")
    served.refresh()
    assert not served.of("acme").vectors.complete
    served.embed(["acme"], seconds=60)
    assert (served.of("acme").vectors.complete, embedded[-1].split()[-1]) == (True, "holidays.")


def test_tenants_take_turns_at_being_embedded(add, database, embedded, monkeypatch):
    monkeypatch.setattr(libraries, "monotonic", lambda: len(embedded))  # A second for each.
    served, store = libraries.Libraries(None, DocumentStore(database)), DocumentStore(database)
    add()
    importing.Import(
        store, "other", "root", 10**6, {"id": "f", "version": "1", "effective": "2021-01-01"}
    ).add("fees.html", PAGE.encode())
    served.refresh()
    served.embed(["acme", "other"], seconds=1)
    assert [served.of(tenant).vectors.complete for tenant in ("acme", "other")] == [True, True]


def test_with_a_broken_policy_the_one_on_record_says_if_a_second_person_is_needed(
    add, docs, database, tmp_path
):
    [path] = tmp_path.glob("*/acme.yaml")
    path.write_text("no_such_guard: {}")
    added = add()
    assert ("added fees@1" in added.out, "no_such_guard" in added.err) == (True, True)
    assert docs("correct", "fees@1", "--title", "Charges").code == 0
    assert docs("retire", "fees", "--from", "2030-01-01").code == 0
    path.write_text("second_person: true")
    PolicyStore(database).take_up({"acme": InForce(Tenant.load(path).profiles)})
    path.write_text("no_such_guard: {}")
    assert "Put your admin key" in add(version="2").err
    assert list(map(str, DocumentStore(database).load("acme"))) == ["fees@1"]
