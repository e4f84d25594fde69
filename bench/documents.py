"""Retrieval and grounding over 100,000 passages: 3,000 synthetic versions, with random vectors."""

import random
import resource
import tempfile
from datetime import date
from functools import partial
from itertools import accumulate
from pathlib import Path

import numpy as np
from _timing import finish, milliseconds, percentile, report

from handrail.embedding import Embedder
from handrail.ingest.importing import Import
from handrail.ingest.vectors import VectorKeeper
from handrail.policy.config import ConfigSettings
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
from handrail_validators.documents.vectors import VectorIndex
from handrail_validators.guards import stale_text
from handrail_validators.retrieval import retrieve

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


def asking(question: str) -> Context:
    return Context(Conversation([Turn("user", question)]), library.scope())


def ground(document: Document) -> None:
    answer = " ".join(passage.text for passage in rng.sample(document.passages, 6))
    check_text(" ".join(answer.split()[:300]), GroundingGuard(asking(answer[:60])))


def first_request() -> None:
    library.scope().derived(stale_text)
    ground(library.documents[-1])


def import_and_embed() -> None:
    job = Import(store, "real", "bench", 2**20)
    for number in range(40):
        for path in SAMPLES.iterdir():
            text = (
                path.read_text()
                .replace("id: ", f"id: n{number}-")
                .replace("title: ", f"title: {number} ")
            )
            job.add(path.name, text.replace(".\n", f" in unit {number}.\n").encode())
    list(VectorKeeper(embedder, store).embed("real", Library(store.load("real"))))


def reload(start: Library) -> None:
    global library
    library = start.updated(store.load("acme"))


with tempfile.TemporaryDirectory() as folder:
    store = DocumentStore(Database(f"sqlite:///{folder}/bench.db"))
    embedder = Embedder(ConfigSettings.model_fields["embeddings"].default, Path(folder))
    seconds = milliseconds(import_and_embed) / 1000
    imported = Library(store.load("real")).passages
    report("Import with real embedding", len(imported) / seconds, "passages a second")
    report(
        "  that is", sum(len(p.markup) for p in imported) / seconds / 1000, "kB of text a second"
    )
    for document in (document for number in range(1500) for document in versions(number)):
        store.add("acme", document, "bench")
    library = Library()
    report("Loading 3,000 versions", milliseconds(partial(reload, library)) / 1000, "s")
    store.add("acme", versions(1500)[0], "bench")
    report("Reloading after one is added", milliseconds(partial(reload, library)) / 1000, "s")

report("Passages", len(library.passages), "")
noise = np.random.default_rng(1).integers(-40, 40, (len(library.passages), 4, 384), np.int8)
library.vectors = VectorIndex(embedder, list(noise))
report("A scope's first request", milliseconds(first_request) / 1000, "s")
questions = [asking(sentence()[:70]) for _ in range(200)]
times = [milliseconds(lambda context=context: list(retrieve(context))) for context in questions]
report("Retrieval, p95", percentile(times, 95), "ms", 50)
times = [milliseconds(partial(ground, document)) for document in library.documents[-100:]]
report("Grounding 300 words, p95", percentile(times, 95), "ms", 100)
report("Peak memory", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, "MB")
finish()
