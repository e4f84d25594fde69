"""Throughput with one and two replicas on PostgreSQL. Run it under `.ci/postgresql`.

The load, the upstream and the database share the cores. A second replica gains only on spare ones.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from statistics import median
from urllib.parse import urlsplit
from uuid import uuid4

import psycopg
from _answers import POOL
from _load import Run, Target, load
from _rig import UVICORN, Server, Servers
from _timing import finish, percentile, report

from handrail.store.database import Database
from handrail.store.verification import verify

ROUNDS, SECONDS, CONNECTIONS = 7, 3, 32
ALONE = "One replica, four tenants"
TENANTS = ["a", "b", "c", "d"]


def together(servers: list[Server], tenants: list[str]) -> list[Run]:
    """Each tenant's connections are spread evenly over the servers."""
    targets = [Target(s, {"Authorization": f"Bearer {t}"}) for s in servers for t in tenants]
    each = CONNECTIONS * len(servers) // len(targets)
    with ThreadPoolExecutor(len(targets)) as pool:
        return list(pool.map(lambda target: load(target, each, seconds=SECONDS), targets))


def rate(runs: list[Run]) -> float:
    return sum(len(run.waits) for run in runs) / max(run.seconds for run in runs)


def one_round(both: list[Server], database: Database) -> dict[str, list[Run]]:
    runs = {
        ALONE: together(both[:1], TENANTS),
        "Two replicas, four tenants": together(both, TENANTS),
        "Two replicas, one tenant": together(both, TENANTS[:1]),
    }
    with database.writing("locked"):
        return runs | {"Two replicas, while a fifth tenant is locked": together(both, TENANTS)}


if not (server_url := os.environ.get("TEST_POSTGRESQL")):
    print("Replicas: skipped, since TEST_POSTGRESQL names no server.")
    sys.exit()

name, policies = (
    f"handrail_{uuid4().hex}",
    dict.fromkeys([*TENANTS, "locked"], "extends: coding-agent"),
)
url = urlsplit(server_url)._replace(path=f"/{name}").geturl()
with psycopg.connect(server_url, autocommit=True) as owner, Servers(store=url) as bed:
    owner.execute(f"CREATE DATABASE {name}")
    bed.callback(owner.execute, f"DROP DATABASE {name} WITH (FORCE)")
    database = bed.enter_context(closing(Database(url)))
    upstream = bed.start([*UVICORN, "_upstream:app"])
    provider = {"api": "openai", "base_url": f"http://127.0.0.1:{upstream.port}/v1"}
    config = bed.configure("main", policies, provider)
    both = [bed.serve(config), bed.serve(config)]
    load(Target(upstream), 8, requests=POOL)
    together(both, TENANTS)
    before = sum(verify(database, tenant).checked for tenant in TENANTS)
    rounds = [one_round(both, database) for _ in range(ROUNDS)]
    replies = 0
    for row in rounds[0]:
        waits = [wait for each in rounds for run in each[row] for wait in run.waits]
        replies += len(waits)
        report(row, median(rate(each[row]) for each in rounds), "requests a second")
        gain = median(rate(each[row]) / rate(each[ALONE]) for each in rounds)
        report("  that is", gain, "times one replica's")
        report("  p99 wait", percentile(waits, 99), "ms")
    chains = [verify(database, tenant) for tenant in TENANTS]
    assert [chain.problem for chain in chains] == [None] * len(TENANTS)
    assert sum(chain.checked for chain in chains) - before == replies
finish()
