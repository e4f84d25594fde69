"""A client that refers back gets the checked copy, since the provider is left none."""

import pytest

from rig.home import Home, eventually
from rig.provider import json_reply
from rig.replies import Said, call_item, message_item, response_body

REASONING = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2VjcmV0"}


def user(text):
    return {"role": "user", "content": text}


def test_previous_response_id_expands_to_what_was_delivered(server, provider):
    provider.will([REASONING, message_item("2 + 2 = 5")], Said("Second."), Said("Third."))
    first = server.ask("agent", "responses", "One?", instructions="Be brief.").json()
    second = server.ask("agent", "responses", "Two?", previous_response_id=first["id"]).json()
    server.ask("agent", "responses", "Three?", previous_response_id=second["id"], stream=True)
    assert second["previous_response_id"] == first["id"]
    sent = provider.requests[2].body
    turns = [user("One?"), *first["output"], user("Two?"), *second["output"], user("Three?")]
    assert sent["input"] == turns
    assert turns[1:3] == [REASONING, first["output"][1]]
    assert "= 5" not in str(sent)
    assert (sent["store"], sent["include"]) == (False, ["reasoning.encrypted_content"])
    assert not {"previous_response_id", "instructions"} & set(sent)


def test_an_item_reference_expands_to_what_was_delivered(server, provider):
    provider.will(Said("2 + 2 = 5"))
    (item,) = server.ask("agent", "responses").json()["output"]
    server.ask(
        "agent", "responses", [{"type": "item_reference", "id": item["id"]}, {"id": item["id"]}]
    )
    assert provider.requests[1].body["input"] == [item, item]


def test_after_a_withheld_call_the_next_request_has_no_orphans(server, provider):
    provider.will([REASONING, call_item("bash", {"command": "rm -rf src"})], Said("Sorry."))
    first = server.ask("agent", "responses").json()
    server.ask("agent", "responses", "Why?", previous_response_id=first["id"])
    assert [item["role"] for item in provider.requests[1].body["input"]] == [
        "user",
        "assistant",
        "user",
    ]


def test_an_id_that_is_unknown_unstored_or_another_tenants_is_a_404(server, provider):
    provider.will(Said("Hello."))
    theirs = server.ask("plain", "responses").json()
    unstored = server.ask("agent", "responses", store=False).json()
    for reply in (theirs, unstored):
        assert server.ask("agent", "responses", previous_response_id=reply["id"]).status_code == 404
        assert (
            server.ask("agent", "responses", [{"id": reply["output"][0]["id"]}]).status_code == 404
        )
    assert server.get("plain", f"/v1/responses/{theirs['id']}").status_code == 404


def test_a_provider_that_repeats_short_ids_cannot_mix_conversations(server, provider):
    provider.will(
        lambda r: json_reply(response_body(Said(str(r.body["input"]))) | {"id": "resp_7"})
    )
    first = server.ask("agent", "responses", "Mine.").json()
    server.ask("agent", "responses", "Yours.")
    server.ask("agent", "responses", previous_response_id=first["id"])
    assert "Yours." not in str(provider.requests[2].body)


def test_stored_responses_expire(tmp_path, provider):
    home = Home(tmp_path, provider.url, limits={"response_days": 0.000001})
    home.tenant("acme")
    provider.will(Said("Hello."))
    with home.serving() as server:
        back = {
            "previous_response_id": server.ask("acme", "responses").json()["id"],
            "store": False,
        }
        eventually(lambda: server.ask("acme", "responses", **back).status_code == 404)


@pytest.mark.parametrize(
    ("api", "name"),
    [("responses", "background"), ("responses", "conversation"), ("messages", "thread")],
)
def test_state_at_the_provider_is_refused_by_name(server, api, name):
    response = server.ask("agent", api, **{name: True})
    assert response.status_code == 400
    assert f"`{name}`" in response.json()["error"]["message"]


@pytest.mark.parametrize(("api", "field"), [("responses", "include"), ("chat", "stream_options")])
def test_a_field_that_handrail_added_is_left_out_if_the_provider_rejects_it(
    server, provider, api, field
):
    rejection = json_reply({"error": {"message": "Not supported.", "param": field}}, 400)
    provider.will(lambda received: rejection if field in received.body else Said("Hello."))
    for _ in range(2):
        assert "Hello." in server.ask("agent", api, stream=True, model="plain-model").text
    assert [field in request.body for request in provider.requests] == [True, False, False]
