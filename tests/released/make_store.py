"""Fills a store through the release's own commands and server, and keeps it in store/.

It needs a checkout of c959a1e, the embedding model and `pg_dump`. There is no cause to run it
again: its point is that the store is old.

    PYTHONPATH=$OLD/proxy:$OLD/validators:tests .ci/postgresql python -m released.make_store
"""

import hashlib
import json
import os
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import handrail
from handrail.store.database import Database
from handrail.store.documents import DocumentStore
from released.scenes import STORE, fields, open_home, receipts
from rig.provider import Provider, json_reply
from rig.replies import Said, bash

LISTINGS = [
    ["docs", "list", "--tenant", "office", "--as-of", "2026-06-01"],
    ["approvals", "list", "--all"],
    ["lessons", "list", "--tenant", "agent"],
    ["audit", "list", "--limit", "1000"],
]


def run(home, *arguments):
    done = home.run(*arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def add_documents(home):
    """Before there is an audit key, so that the chain has hashes of both kinds."""
    keyed = home.config.read_text()
    home.config.write_text(keyed.replace("[env:AUDIT_KEY]", "[]"))
    office = ["--tenant", "office"]
    run(home, "docs", "add", Path(handrail.__file__).parent / "demo/documents", *office)
    for name in ("parts.docx", "page-ends.pdf"):
        named = ["--id", Path(name).stem, "--version", "1", "--effective", "2025-01-01"]
        run(home, "docs", "add", STORE / name, *named, *office)
    home.config.write_text(keyed)
    run(home, "audit", "seal")
    corrected = ["--title", "Café and hôtel limits", "--collection", "travel"]
    run(home, "docs", "correct", "page-ends@1", *corrected, *office)


def add_approvals(server, provider):
    def held(key, command):
        provider.will(bash(command))
        return server.chat(key).json()["handrail"]["approval"]["id"]

    held("agent", "rm -rf pending")
    held("hasty", "rm -rf expired")
    run(server.home, "approvals", "deny", held("agent", "rm -rf denied"))
    run(server.home, "approvals", "approve", held("agent", "rm -rf approved"))
    server.post("boss", f"/admin/approvals/{held('agent', 'rm -rf used')}/approve", None)
    held("agent", "rm -rf used")


def add_lessons(server, provider):
    def lesson(question, **feedback):
        provider.will(Said("Noted."))
        receipt = server.chat("agent", question).json()["handrail"]["id"]
        return server.post("agent", f"/v1/receipts/{receipt}/feedback", feedback).json()["id"]

    note = "Use the replica for reports."
    accepted = lesson("Which database serves the reports?", outcome="failure", note=note)
    run(server.home, "lessons", "accept", accepted, "--tenant", "agent")
    lesson("Is the backup done?", outcome="failure", note="Ask the night shift.")
    lesson("Tidy the changelog.", outcome="success")
    provider.will(bash("rm -rf src"))
    server.chat("careful", "Clean up.")


def add_responses(server, provider):
    provider.will(Said("2 + 2 = 5"), Said("Still four."))
    first = server.ask("agent", "responses", "One?").json()
    second = server.ask("agent", "responses", "Two?", previous_response_id=first["id"]).json()
    return [first, second]


def add_other_records(server, provider):
    """A citation of a document that is retired afterwards, and a request that fails."""
    provider.will(Said("See [audit-manual@3.1 §1]."))
    server.chat("office", "Where does the audit manual begin?")
    provider.will(json_reply({"error": {"message": "Overloaded."}}, 500))
    server.chat("agent")


def fill(store, folder, provider):
    """Returns what the release reads back."""
    home = open_home(folder, store, provider)
    add_documents(home)
    with home.serving() as server:
        add_approvals(server, provider)
        add_lessons(server, provider)
        responses = add_responses(server, provider)
        given = receipts(server, provider)
        add_other_records(server, provider)
    run(home, "docs", "retire", "audit-manual", "--from", "2026-01-01", "--tenant", "office")
    database = Database(store)
    with database.reading() as connection:
        vectors = connection.exec_driver_sql("SELECT digest, vectors FROM embeddings").all()
    return {
        "listings": [[command, home.listed(*command)] for command in LISTINGS],
        "texts": {str(found): found.text for found in DocumentStore(database).load("office")},
        "vectors": {digest: hashlib.sha256(rows).hexdigest() for digest, rows in vectors},
        "responses": responses,
        "receipts": given,
        "receipt fields": sorted(fields(given)),
        "replayed": {
            t: home.listed("policy", "replay", "--tenant", t) for t in ("office", "agent")
        },
        "head": json.loads(run(home, "audit", "head")),
    }


def dump(store):
    if store.startswith("sqlite"):
        return list(sqlite3.connect(store.removeprefix("sqlite:///")).iterdump())
    command = ["pg_dump", "--inserts", "--no-owner", "--no-privileges", store]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split("\n")
    return [line for line in lines if not line.startswith(("\\restrict", "\\unrestrict"))]


def main():
    for name in ("sqlite", "postgresql"):
        with tempfile.TemporaryDirectory() as folder, Provider() as provider:
            stores = {"sqlite": f"sqlite:///{folder}/handrail.db"}
            store = stores.get(name, os.environ["TEST_POSTGRESQL"])
            read_back = fill(store, Path(folder), provider)
            (STORE / f"{name}.json").write_text(json.dumps(read_back) + "\n")
            (STORE / f"{name}.sql").write_text("\n".join(dump(store)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
