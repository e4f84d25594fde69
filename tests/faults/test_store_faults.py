"""A store that is locked, full or away, and a server that is killed."""

import resource
import select
import socket
import sqlite3
import threading
from contextlib import closing, contextmanager, suppress
from urllib.parse import urlsplit

import psutil
import pytest

from rig.home import Home, eventually
from rig.load import load
from rig.replies import Said, bash, frames_of, receipt_of


class Wire:
    """A relay to the test's own PostgreSQL, which can be cut."""

    def __init__(self, url):
        self.cut, parts = False, urlsplit(url)
        self._far, self._listener = (
            (parts.hostname, parts.port),
            socket.create_server(("127.0.0.1", 0)),
        )
        self.url = url.replace(f":{parts.port}/", f":{self._listener.getsockname()[1]}/")
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        while True:
            threading.Thread(
                target=self._carry, args=self._listener.accept()[:1], daemon=True
            ).start()

    def _carry(self, near):
        with near, socket.create_connection(self._far) as far, suppress(OSError):
            while not self.cut:
                for ready in select.select([near, far], [], [], 0.05)[0]:
                    if not (data := ready.recv(65536)):
                        return
                    (far if ready is near else near).sendall(data)


@contextmanager
def locked_file(server):
    with closing(sqlite3.connect(server.home.folder / "handrail.db")) as database:
        database.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def full_disk(server):
    process = psutil.Process(server.process.pid)
    before = process.rlimit(resource.RLIMIT_FSIZE)
    process.rlimit(resource.RLIMIT_FSIZE, (1, before[1]))
    yield
    process.rlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def locked_table(server):
    import psycopg

    with psycopg.connect(server.wire.url) as connection:
        connection.execute("LOCK TABLE records IN EXCLUSIVE MODE")
        yield


@contextmanager
def cut_wire(server):
    server.wire.cut = True
    yield
    server.wire.cut = False


@pytest.mark.parametrize("fault", [locked_file, full_disk, locked_table, cut_wire])
def test_nothing_goes_out_unrecorded_and_service_resumes(request, tmp_path, provider, fault):
    wire = (
        Wire(request.getfixturevalue("postgresql")) if fault in (locked_table, cut_wire) else None
    )
    home = Home(tmp_path, provider.url, **({"store": wire.url} if wire else {}))
    home.tenant("acme")
    provider.will(bash("ls"))
    with home.serving() as server:
        server.wire = wire
        with fault(server):
            first = server.chat("acme", stream=True)
            assert (frames_of(first.content) or [first.json()])[-1]["error"]["code"].endswith(
                "unavailable"
            )
            assert not any(word in first.text for word in ("tool_calls", "verdict"))
            asked = len(provider.requests)
            assert (server.chat("acme").status_code, len(provider.requests)) == (503, asked)
            assert [server.http.get(path).status_code for path in ("/readyz", "/healthz")] == [
                503,
                200,
            ]
            eventually(lambda: server.metric("handrail_store_up") == 0)
        eventually(server.ready, 30)
        assert server.record(receipt_of(server.chat("acme"))["id"])["status"] == "completed"
    assert home.run("audit", "verify").returncode == 0


def test_an_operator_may_choose_service_over_the_record(tmp_path, provider):
    home = Home(tmp_path, provider.url, audit={"required": False})
    home.tenant("acme", "actions: {}")
    provider.will(bash("ls"), bash("rm -rf src"))
    with home.serving() as server:
        with full_disk(server):
            assert [receipt_of(server.chat("acme"))["verdict"] for _ in range(2)] == [
                "pass",
                "blocked",
            ]
            assert (server.ready(), server.metric("handrail_unrecorded_total")) == (True, 2)
        eventually(lambda: home.listed("audit", "list", "--status", "store_recovered"))


def test_after_kill_9_every_receipt_that_a_client_holds_is_on_record(tmp_path, provider, store):
    home, held = Home(tmp_path, provider.url, store=store), set()
    home.tenant("acme")
    provider.will(Said("Noted."))
    for _ in range(2):
        with home.serving() as server, load(server, "acme", clients=12) as replies:
            eventually(lambda: len(replies) > 150, 60)
            server.process.kill()
        held |= {receipt_of(reply)["id"] for reply in replies}
    assert held <= {record["id"] for record in home.listed("audit", "list", "--limit", "100000")}
    assert home.run("audit", "verify").returncode == 0
