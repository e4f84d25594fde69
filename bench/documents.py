"""A library of 100,000 passages: 3,000 synthetic versions, with random vectors.

Given a folder, it keeps the store there and uses it again. A second argument scales it down.
"""

import json
import os
import random
import sys
import time
from datetime import date
from functools import partial
from http.client import HTTPConnection
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
from _rig import HANDRAIL, UVICORN, Server, Servers, hashed
from _timing import finish, milliseconds, percentile, report

from handrail.embedding import Embedder
from handrail.ingest.importing import Import
from handrail.ingest.shelf import StoredShelf
from handrail.ingest.vectors import VectorKeeper
from handrail.policy.config import DEFAULT_MODEL
from handrail.store.database import Database
from handrail.store.documents import DocumentStore
from handrail_validators import (
    Context,
    Conversation,
    Document,
    GroundingGuard,
    Library,
    Turn,
    check_text,
)
from handrail_validators.retrieval import retrieve

MANUALS = int(sys.argv[2]) if len(sys.argv) > 2 else 1500
SAMPLES = Path(__file__).parents[1] / "proxy/handrail/demo/documents"
rng = random.Random(1)
WORDS = ["".join(rng.choices("bdfgklmnprtv", k=4)) + "ox" for _ in range(20_000)]
ZIPF = list(accumulate(1 / (rank + 10) for rank in range(len(WORDS))))


def sentence() -> str:
    words = " ".join(rng.choices(WORDS, cum_weights=ZIPF, k=13))
    return f"Staff must {words} within {rng.randint(3, 90)} days."


def versions(number: int) -> list[Document]:
    sections = [f"## {n}. Part\n\n{sentence()} {sentence()} {sentence()}" for n in range(1, 35)]
    revised = [text if rng.random() < 0.8 else text[:-9] + " 99 days." for text in sections]
    return [
        Document(f"d{number}", f"Manual {number}", str(n), date(2020 + n, 1, 1), "\n\n".join(parts))
        for n, parts in enumerate([sections, revised])
    ]


class Noise:
    """Stands in for the model, which would take half an hour."""

    name, rng = DEFAULT_MODEL, np.random.default_rng(1)

    def __call__(self, texts: list[str]) -> np.ndarray:
        return self.rng.integers(-40, 40, (len(texts), 384), np.int8)


def loaded(store: DocumentStore, tenant: str, former: Library) -> Library:
    documents, shelf = store.load(tenant), StoredShelf(store, tenant)
    shelf.stock(documents)
    return former.updated(documents, shelf)


def measure_import(store: DocumentStore, embedder: Embedder) -> None:
    started, job = time.perf_counter(), Import(store, "real", "bench", 2**20)
    for number in range(40):
        for path in SAMPLES.iterdir():
            text = (
                path.read_text()
                .replace("id: ", f"id: n{number}-")
                .replace("title: ", f"title: {number} ")
            )
            job.add(path.name, text.replace(".\n", f" in unit {number}.\n").encode())
    library = loaded(store, "real", Library())
    list(VectorKeeper(embedder, store).embed("real", library))
    seconds = time.perf_counter() - started
    report("Import with real embedding", len(library.passages) / seconds, "passages a second")
    report("  that is", library.index.lengths.sum() / seconds / 1000, "kB of text a second")


def fill(store: DocumentStore) -> None:
    for document in (document for number in range(MANUALS) for document in versions(number)):
        store.add("acme", document, "bench")
    started = time.perf_counter()
    library = loaded(store, "acme", Library())
    report("Deriving every extract, as an upgrade does", time.perf_counter() - started, "s")
    list(VectorKeeper(Noise(), store).embed("acme", library))


def answer_from(document: Document) -> str:
    words = " ".join(passage.text for passage in rng.sample(document.passages, 6)).split()
    return " ".join(words[:300])


def ask(server: Server, answer: str) -> None:
    messages = [{"role": "user", "content": answer[:60]}]
    body = json.dumps({"model": "say", "say": answer, "messages": messages})
    connection = HTTPConnection("127.0.0.1", server.port, timeout=120)
    connection.request("POST", "/v1/chat/completions", body, {"Authorization": "Bearer acme"})
    reply = json.load(connection.getresponse())
    connection.close()
    assert reply.get("handrail", {}).get("retrieval") == "hybrid", reply


def measure_servers(servers: Servers, url: str, answers: list[str]) -> None:
    upstream = servers.start([*UVICORN, "_upstream:app"])
    main = {"api": "openai", "base_url": f"http://127.0.0.1:{upstream.port}/v1"}
    config = servers.folder / "handrail.yaml"
    config.write_text(json.dumps({"upstreams": {"main": main}, "store": url}))
    (servers.folder / "policies").mkdir()
    policy = f"keys: ['{hashed('acme')}']\nextends: compliance\n"
    (servers.folder / "policies/acme.yaml").write_text(policy)
    for workers in (1, 2):
        command = [*HANDRAIL, "serve", "--port={port}", f"--workers={workers}"]
        server = servers.start(command, path="/readyz")
        ready, alone = server.cpu_seconds, workers == 1
        report(f"Ready, --workers={workers}", server.seconds_to_start, "s", 5 if alone else None)
        report("  CPU", ready, "s")
        report("  first request", milliseconds(partial(ask, server, answers[0])) / 1000, "s", 0.5)
        report("  its CPU", server.cpu_seconds - ready, "s")
        for start, end in pairwise([1, 1, 100, len(answers)]):
            for answer in answers[start:end]:
                ask(server, answer)
            name = f"  memory (PSS) after request {end}"
            report(name, server.proportional_megabytes, "MB", 500 if alone else None)
        server.process.terminate()
        server.process.wait()


def asking(library: Library, question: str) -> Context:
    return Context(Conversation([Turn("user", question)]), library.scope())


def ground(library: Library, document: Document) -> None:
    answer = answer_from(document)
    check_text(answer, GroundingGuard(asking(library, answer[:60])))


def measure_checks(store: DocumentStore, embedder: Embedder) -> None:
    library = loaded(store, "acme", Library())
    reloading = partial(loaded, store, "acme", library)
    report("Reloading after a change", milliseconds(reloading) / 1000, "s")
    report("Passages", len(library.passages), "")
    VectorKeeper(embedder, store).attach("acme", library)
    questions = [asking(library, sentence()[:70]) for _ in range(200)]
    for name, target in [("Retrieval as versions are first parsed", None), ("Retrieval", 50)]:
        times = [milliseconds(partial(list, retrieve(context))) for context in questions]
        report(f"{name}, p95", percentile(times, 95), "ms", target)
    times = [milliseconds(partial(ground, library, d)) for d in library.documents[-100:]]
    report("Grounding 300 words, p95", percentile(times, 95), "ms", 100)


if __name__ == "__main__":
    with Servers() as servers:
        model = Embedder(DEFAULT_MODEL, Path(), os.cpu_count() or 1)
        measure_import(DocumentStore(Database(f"sqlite:///{servers.folder}/real.db")), model)
        folder = Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else servers.folder
        url = f"sqlite:///{folder}/{MANUALS}.db"
        large = DocumentStore(Database(url))
        if not large.revisions():
            fill(large)
        asked = [large.version("acme", f"d{rng.randrange(MANUALS)}") for _ in range(300)]
        measure_servers(servers, url, list(map(answer_from, asked)))
        measure_checks(large, model)
    finish()
