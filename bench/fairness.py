"""What one tenant's large requests cost another's small ones, and that guards stop in time."""

import json
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import count
from time import perf_counter, sleep

from _answers import answer
from _load import Target, load
from _rig import Bed, Server
from _timing import finish, percentile, report
from prometheus_client.parser import text_string_to_metric_families

GUARD_SECONDS = 2
PRESETS = {name: f"extends: {name}" for name in ("compliance", "coding-agent")}
_numbers = count(10_000)


def request(size: int = 0, model: str = "text", **fields: object) -> bytes:
    """What it pastes is never the same twice, so that nothing is remembered of it."""
    pasted = "\n\n".join(answer(next(_numbers)) for _ in range(size // 1800))[:size]
    messages = [{"role": "user", "content": f"{pasted}\n\nCase 1: what applies?"}]
    return json.dumps({"model": model, "messages": messages, **fields}).encode()


def send(server: Server, tenant: str, body: bytes) -> bytes:
    connection = HTTPConnection("127.0.0.1", server.port, timeout=300)
    connection.request("POST", "/v1/chat/completions", body, {"Authorization": f"Bearer {tenant}"})
    return connection.getresponse().read()


def waits_beside(server: Server, tenant: str, *bodies: bytes) -> tuple[list[float], list[bytes]]:
    """The small tenant's waits, and this one's replies."""
    small, waits = Target(server, {"Authorization": "Bearer small"}), []
    with ThreadPoolExecutor(len(bodies)) as pool:
        sent = [pool.submit(send, server, tenant, body) for body in bodies]
        while not all(each.done() for each in sent):
            waits += load(small, 1, seconds=0.2).waits
    return waits, [each.result() for each in sent]


def seconds_by_guard(server: Server) -> dict[str, float]:
    connection = HTTPConnection("127.0.0.1", server.port)
    connection.request("GET", "/metrics")
    return {
        sample.labels["guard"]: sample.value
        for family in text_string_to_metric_families(connection.getresponse().read().decode())
        for sample in family.samples
        if sample.name == "handrail_guard_seconds_sum"
    }


def many_prompts(server: Server) -> None:
    waits_beside(server, "compliance", request(2000))
    waits = []
    for _ in range(3):
        more, replies = waits_beside(server, "compliance", *map(request, [211_000] * 12))
        assert all(b'"verdict"' in reply for reply in replies)
        waits += more
    report("A small request beside twelve of 211 kB, p99", percentile(waits, 99), "ms", 100)
    report("  the longest", max(waits), "ms")


def one_vast(server: Server, preset: str, what: str, body: bytes) -> None:
    before, started = seconds_by_guard(server), perf_counter()
    waits, [reply] = waits_beside(server, preset, body)
    seconds, cpu = perf_counter() - started, server.cpu_seconds
    assert b'"verdict"' in reply or b"guard_error" in reply, reply[-300:]
    ending = "ran out of time" if b"guard_error" in reply else "was checked"
    report(f"{preset}: {what} of 8 MB {ending} after", seconds, "s")
    spent = [total - before.get(name, 0) for name, total in seconds_by_guard(server).items()]
    # A job that begins just in time has as long again.
    report("  the slowest guard", max(spent, default=0), "s", 2 * GUARD_SECONDS)
    report("  a small request beside it, p99", percentile(waits, 99), "ms", 100)
    report("  the longest", max(waits), "ms")
    sleep(0.5)
    report("  CPU in the half second after", server.cpu_seconds - cpu, "s", 0.25)


with Bed(PRESETS | {"small": "arithmetic: {}\nactions: {}"}) as bed:
    many_prompts(bed.handrail)

limits = {"guard_seconds": GUARD_SECONDS, "held_size": "16MiB"}
with Bed(PRESETS | {"small": ""}, limits=limits) as bed:
    asking_for = {
        "a tool call": request(model="vast-call"),
        "an answer": request(model="vast"),
        "a streamed answer": request(model="vast", stream=True),
    }
    for body in asking_for.values():
        send(bed.upstream, "", body)  # It makes each reply once, and answers nobody meanwhile.
    for preset in PRESETS:
        waits_beside(bed.handrail, preset, request(2000))
        for what, body in {"a prompt": request(8_000_000), **asking_for}.items():
            one_vast(bed.handrail, preset, what, body)
finish()
