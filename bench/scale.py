"""Whether Handrail's cost stays level: many streams, many requests, large inputs, a large store."""

import json
from bisect import bisect_left
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, islice
from statistics import median

from _answers import POOL, answer, tokens
from _load import Run, Target, load
from _rig import AS_DEPLOYED, Bed, Server
from _timing import finish, percentile, report

from handrail.gate.receipt import new_receipt_id
from handrail.store.audit import AuditTrail, Search
from handrail.store.database import Database
from handrail.store.record import Record

PACE = 200
KEY = {"Authorization": "Bearer acme"}


def lags(run: Run) -> Iterator[float]:
    """How long after its last token was due each piece came."""
    for text, arrivals in zip(run.texts, run.arrivals, strict=True):
        ends = list(accumulate(map(len, tokens(text))))
        for (_, before), (time, length) in zip([(0, 0), *arrivals], arrivals, strict=False):
            if length > before:
                yield time - PACE * bisect_left(ends, length)


def many_streams(bed: Bed) -> None:
    settings = {"requests": 1000, "stream": True, "model": f"pace-{PACE}", "ramp": 5}
    direct, through = (
        load(t, 1000, **settings) for t in (Target(bed.upstream), Target(bed.handrail, KEY))
    )
    late, base = percentile(lags(through), 99), percentile(lags(direct), 99)
    report("1,000 streams at five tokens a second, none failed: p99 delay added", late - base, "ms")
    report("  CPU in use", 100 * through.cpu_seconds / through.seconds, "%")
    report("  memory", bed.handrail.megabytes, "MB")


def many_requests(server: Server) -> None:
    sizes = []
    for _ in range(10):
        load(Target(server, KEY), 32, requests=10_000)
        sizes.append(server.megabytes)
    report("Memory after 10,000 requests", sizes[0], "MB")
    report("  growth by 100,000", sizes[-1] - sizes[0], "MB", 3)


def compare(
    name: str, usual: tuple[Target, dict], other: tuple[Target, dict], at_most: float
) -> None:
    def cost(target: Target, settings: dict) -> float:
        return load(target, 16, seconds=1.5, **settings).cpu_ms

    ratios = [cost(*other) / cost(*usual) for _ in range(6)]
    report(f"CPU a request, {name}", median(ratios[1:]), "times", at_most)


def history(turns: int) -> dict:
    roles = ("user", "assistant")
    return {"history": tuple({"role": roles[n % 2], "content": answer(n)} for n in range(turns))}


def fill(url: str, count: int) -> None:
    database = Database(url)
    (sample,) = islice(AuditTrail(database).find(Search(status="completed")), 1)
    for _ in range(count // 10_000):
        copies = (
            Record(new_receipt_id(), "acme", "completed", "pass", sample.entry)
            for _ in range(10_000)
        )
        with database.writing() as connection:
            database.chain.append(connection, copies)
    database.close()


def beside_a_huge_reply(bed: Bed) -> None:
    """A million words. The neighbour has no documents, so each citation is a finding."""
    own, body = Target(bed.handrail, KEY), json.dumps({"model": "huge", "messages": []})
    usual = median(load(own, 1, seconds=1).waits)
    for form in ("false", "true"):
        asked = f'{body[:-1]}, "stream": {form}}}'.encode()
        bed.ask("direct", asked, b"stop")
        waits = []
        with ThreadPoolExecutor(1) as pool:
            huge = pool.submit(bed.ask, "neighbour", asked, b'"verdict":"edited"')
            while not huge.done():
                waits += load(own, 1, seconds=0.2).waits
        huge.result()
        report(
            f"Longest extra wait beside a huge reply, stream: {form}", max(waits) - usual, "ms", 100
        )


with Bed({"acme": AS_DEPLOYED, "neighbour": AS_DEPLOYED}) as bed:
    load(Target(bed.upstream), 8, requests=POOL)
    main = Target(bed.handrail, KEY)
    many_requests(bed.handrail)
    many_streams(bed)
    beside_a_huge_reply(bed)
    compare("ten times the reply", (main, {"model": "text"}), (main, {"model": "long"}), 10)
    compare("ten times the transcript", (main, history(20)), (main, history(200)), 10)
    small = Target(bed.start_handrail("small", {"acme": AS_DEPLOYED}), KEY)
    others = {f"tenant{n}": f"{AS_DEPLOYED}\nmodels: ['*', m{n}]" for n in range(999)}
    crowded = bed.start_handrail("crowded", {"acme": AS_DEPLOYED} | others)
    compare("with 1,000 tenants", (small, {}), (Target(crowded, KEY), {}), 1.15)
    crowded.process.kill()
    bed.handrail.process.kill()
    fill(f"sqlite:///{bed.folder}/main/handrail.db", 10**6)
    full = bed.start_handrail("main", {"acme": AS_DEPLOYED})
    compare("with a million records", (small, {}), (Target(full, KEY), {}), 1.15)
finish()
