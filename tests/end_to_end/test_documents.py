"""Documents, from `docs add` to the prompt and the answer."""

import pytest

from rig.home import DOCUMENTS, content, eventually
from rig.replies import Said

QUESTION = "How long do I have to submit an expense claim?"
STALE = "You must submit an expense claim within 90 days of the purchase."


@pytest.mark.parametrize(
    ("headers", "present", "absent", "verdict"),
    [
        ({}, "30 days", "90 days", "uncertain"),
        ({"X-Handrail-As-Of": "2023-05-01"}, "90 days", "30 days", "pass"),
        ({"X-Handrail-Versions": "expense-policy@1.0"}, "90 days", "30 days", "pass"),
    ],
)
def test_prompt_and_answer_keep_to_one_version(server, provider, headers, present, absent, verdict):
    provider.will(Said(STALE))
    response = server.chat("audited", QUESTION, headers)
    prompt = provider.requests[0].body["messages"][0]["content"]
    assert present in prompt
    assert absent not in prompt
    assert prompt.endswith(QUESTION)
    assert response.headers["x-handrail-verdict"] == verdict
    assert (content(response) == STALE) == (verdict == "pass")


def test_a_profile_treats_an_apps_internal_calls_apart(server, provider):
    provider.will(Said(f"{STALE} 2 + 2 = 5"))
    assert content(server.chat("grader", QUESTION)) == f"{STALE} 2 + 2 = 4"
    assert provider.requests[0].body["messages"][0]["content"] == QUESTION


@pytest.mark.parametrize(
    ("headers", "cause"),
    [
        ({"X-Handrail-As-Of": "last week"}, "should be a date"),
        ({"X-Handrail-Versions": "expense-policy@7"}, "its versions are 1.0, 2.0"),
        ({"X-Handrail-Versions": "expense-policy"}, "id@version"),
    ],
)
def test_a_bad_date_or_pin_is_a_400(server, headers, cause):
    response = server.chat("audited", QUESTION, headers)
    assert response.status_code == 400
    assert cause in response.json()["error"]["message"]


def test_a_running_server_sees_new_documents_for_their_tenant_only(home, provider):
    home.tenant("acme", "citations: {}")
    home.tenant("other", "citations: {}")
    cited = "Papers are kept for seven years [audit-manual §4.2]."
    provider.will(Said(cited))
    with home.serving() as server:
        assert content(server.chat("acme")) != cited
        home.run("docs", "add", DOCUMENTS, "--tenant", "acme")
        eventually(lambda: content(server.chat("acme")) == cited)
        assert content(server.chat("other")) != cited
