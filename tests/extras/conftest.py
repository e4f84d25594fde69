"""Here every process runs with a trap that refuses, and notes, any call beyond loopback."""

import subprocess
import sys

import pytest

from rig.home import ROOT, Home
from rig.provider import Provider

TRAP = """
import sys

def trap(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        target = arguments[1] if event == "socket.connect" else arguments
        if isinstance(target, tuple) and target[0] not in ("127.0.0.1", b"127.0.0.1", None):
            with open({log!r}, "a") as log:
                print(target, file=log)
            raise OSError("only loopback is allowed")

sys.addaudithook(trap)
"""


@pytest.fixture(scope="module")
def sealed(tmp_path_factory):
    """Makes a home. Afterwards, checks that nothing called out or wrote to the user's folder."""
    folder, user = tmp_path_factory.mktemp("sealed"), tmp_path_factory.mktemp("user")
    log = folder / "attempts"
    (folder / "sitecustomize.py").write_text(TRAP.format(log=str(log)))
    with Provider() as proxy:

        def make(*arguments, **settings):
            home = Home(folder, *arguments, **settings)
            home.env |= {"PYTHONPATH": f"{folder}:{ROOT / 'tests'}", "HOME": str(user)}
            # uvloop resolves names unseen by the trap, but then its requests come here.
            home.env |= {"http_proxy": proxy.url, "https_proxy": proxy.url, "no_proxy": "127.0.0.1"}
            control = "import socket; socket.getaddrinfo('trap.invalid', 1)"
            subprocess.run([sys.executable, "-c", control], env=home.env, capture_output=True)
            assert "trap.invalid" in log.read_text()
            log.write_text("")
            return home

        yield make
        assert (log.read_text(), proxy.requests, list(user.iterdir())) == ("", [], [])
