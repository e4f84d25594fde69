"""Aliases, time-outs, fallbacks, and reaching a provider through a proxy and a private CA."""

import socket
import ssl
import threading
from importlib.util import find_spec

import pytest
import trustme

from rig.home import Home, content, free_port, key_of
from rig.provider import RESET, Provider, Raw, json_reply
from rig.replies import Said, chunk, frames_of, sse

STALL = threading.Event()
OPENING = sse([chunk({"role": "assistant", "content": "So. Then"})], done=False)


def upstream(url, **settings):
    return {"api": "openai", "base_url": f"{url}/v1", **settings}


@pytest.fixture(scope="module")
def backup():
    with Provider() as backup:
        yield backup


@pytest.fixture(scope="module")
def routed(tmp_path_factory, provider, backup):
    quick = {"first_byte": 0.5, "idle": 0.5}
    upstreams = {
        "down": upstream(f"http://127.0.0.1:{free_port()}", models=[]),
        "backup": upstream(backup.url, aliases={"spare": "big"}),
        "alone": upstream(provider.url, models=["alone"], timeouts=quick),
        "main": upstream(provider.url, aliases={"fast": "small"}, timeouts=quick),
    }
    upstreams["main"]["fallbacks"] = ["down", "backup"]
    home = Home(tmp_path_factory.mktemp("routed"), upstreams=upstreams)
    home.tenant("acme")
    with home.serving() as server:
        yield server


def test_an_alias_is_listed_and_sent_under_its_real_name(routed, provider, backup):
    provider.will(Said("Hello."), json_reply({"data": []}))
    backup.will(json_reply({"data": []}))
    assert content(routed.chat("acme", model="fast")) == "Hello."
    assert provider.requests[0].body["model"] == "small"
    listed = routed.get("acme", "/v1/models").json()["data"]
    assert [model["id"] for model in listed] == ["spare", "alone", "fast"]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    "failure",
    [json_reply({}, 503), json_reply({}, 429), Raw([RESET]), Raw([STALL])],
    ids=["503", "429", "reset", "silence"],
)
def test_fallbacks_are_tried_in_order(routed, provider, backup, stream, failure):
    provider.will(failure)
    backup.will(Said("Here"))
    assert "Here" in routed.chat("acme", model="fast", stream=stream).text
    assert backup.requests[0].body["model"] == "fast"


def test_no_fallback_follows_the_first_byte_a_clients_mistake_or_an_own_key(
    routed, provider, backup
):
    backup.will(Said("Here"))
    provider.will(Raw([OPENING, RESET]), json_reply({}, 400), json_reply({}, 503))
    assert "error" in frames_of(routed.chat("acme", model="fast", stream=True).content)[-1]
    assert routed.chat("acme", model="fast").status_code == 400
    own = {"X-Handrail-Key": key_of("acme")}
    assert routed.chat("own", headers=own, model="fast").status_code == 503
    assert not backup.requests


def test_each_time_out_is_named(routed, provider):
    provider.will(Raw([STALL]), Raw([OPENING, STALL]))
    silent = routed.chat("acme", model="alone", stream=True)
    assert silent.status_code == 504
    assert "`first_byte`" in silent.text
    stalled = frames_of(routed.chat("acme", model="alone", stream=True).content)
    assert "`idle`" in stalled[-1]["error"]["message"]


def test_a_handshake_that_never_ends_is_a_connect_time_out(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        url = f"https://127.0.0.1:{deaf.getsockname()[1]}"
        home = Home(tmp_path, upstreams={"main": upstream(url, timeouts={"connect": 0.2})})
        home.tenant("acme")
        with home.serving() as server:
            assert "`connect`" in server.chat("acme").text


def test_https_proxy_and_a_private_ca(tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with Provider(tls) as private, Provider() as proxy:
        trusted = upstream(private.url, ca_file="ca.pem", models=["trusted"])
        home = Home(tmp_path, upstreams={"trusted": trusted, "other": upstream(private.url)})
        home.env |= {"https_proxy": proxy.url, "no_proxy": ""}
        home.tenant("acme")
        with home.serving() as server:
            assert content(server.chat("acme", model="trusted")) == "Noted."
            assert "Certificate" in server.chat("acme").json()["error"]["message"]
        assert proxy.requests[0].path == private.url.removeprefix("https://")


@pytest.mark.skipif(bool(find_spec("litellm")), reason="the extras are installed")
def test_a_missing_extra_gives_the_install_command(tmp_path):
    home = Home(tmp_path, upstreams={"aws": {"api": "litellm", "models": ["bedrock/*"]}})
    home.tenant("acme", "validators: [{path: some.Validator}]")
    assert 'pip install ".[litellm]"' in home.run("serve").stderr
    assert 'pip install ".[guardrails]"' in home.run("check", "--tenant", "acme", stdin="").stderr


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"api": "litellm"}, "should name the provider"),
        ({"api": "openai"}, "`base_url` is required"),
        (upstream("http://localhost", fallbacks=["main"]), "not another upstream"),
        (upstream("http://localhost", ca_file="handrail.yaml"), "PEM"),
    ],
)
def test_a_mistake_in_an_upstream_stops_the_server(tmp_path, settings, cause):
    assert cause in Home(tmp_path, upstreams={"main": settings}).run("serve").stderr
