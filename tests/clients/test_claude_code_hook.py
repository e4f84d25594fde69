"""Claude Code with the installed hook and no proxy: it talks to the scripted provider itself."""

import json
import re
import subprocess
from functools import partial

import pytest

from rig.coding_agents import ClaudeCode, streamed
from rig.home import HANDRAIL, Home, eventually, free_port, key_of
from rig.replies import Said

TENANTS = {
    "blocking": "loops: {repeats: 2}\nactions: {rules: [{action: block, target: forbidden}]}",
    "holding": "actions: {rules: [{action: approve, target: forbidden}]}",
    "trusting": "actions:\n  rules: [{action: approve, target: forbidden}]\n"
    "  developers_decide: true",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("hook"))
    for name, policy in TENANTS.items():
        home.tenant(name, policy)
    with home.serving() as server:
        yield server


@pytest.fixture
def agent(tmp_path, provider):
    return ClaudeCode(tmp_path, provider.url, "a-key-of-the-provider")


def install(agent, *options, tenant=""):
    agent.env["HANDRAIL_KEY"] = key_of(tenant)
    command = [*HANDRAIL, "hook", "claude-code", "--install", *options]
    subprocess.run(command, cwd=agent.project, env=agent.env, check=True, timeout=60)


@pytest.fixture
def results(agent, provider, tmp_path):
    """One turn in which the model makes these calls. Gives back what it was told of each."""

    def calling(command, request):
        """Claude Code writes its transcript a moment late, and no real model is this quick."""
        for result in re.findall(r'"tool_use_id": "(\w+)"', json.dumps(request.body))[-1:]:
            row = f'"tool_use_id":"{result}"'.encode()
            eventually(
                lambda row=row: any(row in f.read_bytes() for f in tmp_path.rglob("*.jsonl"))
            )
        return streamed(agent.shell(command))(request)

    def results(*commands):
        provider.will(*(partial(calling, c) for c in commands), streamed(Said("Done.")))
        assert agent.say("Leave some marks.") == "Done.\n"
        contents = [message["content"] for message in provider.requests[-1].body["messages"]]
        blocks = [block for content in contents if isinstance(content, list) for block in content]
        told = [str(block["content"]) for block in blocks if block["type"] == "tool_result"]
        return told[-len(commands) :]

    return results


def test_a_forbidden_call_is_denied_and_so_is_a_loop_in_the_transcript(agent, server, results):
    install(agent, "--url", server.url, tenant="blocking")
    told = results("touch forbidden", *["touch again"] * 3)
    assert ["Handrail" in result for result in told] == [True, False, False, True]
    assert agent.made() == ["again"]
    assert server.record(re.search(r"rcpt_\w+", told[0])[0])["tenant"] == "blocking"

    assert not any("Handrail" in result for result in results("touch again", "touch second"))
    assert agent.made() == ["again", "second"]


def test_judged_locally_a_held_call_runs_once_it_is_approved(agent, server, results):
    install(agent, "--tenant", "holding", "--config", server.home.config)
    [told] = results("touch forbidden")
    assert agent.made() == []
    server.home.run_here("approvals", "approve", re.search(r"approval is (\w+)", told)[1])
    results("touch forbidden")
    assert agent.made() == ["forbidden"]


@pytest.mark.parametrize("is_up", [True, False], ids=["left to the developer", "server down"])
def test_the_developer_is_asked_and_their_answer_holds(agent, server, provider, is_up):
    url = server.url if is_up else f"http://127.0.0.1:{free_port()}"
    install(agent, "--url", url, tenant="trusting")
    for answer, made in (("deny", []), ("allow", ["forbidden"])):
        provider.will(streamed(agent.shell("touch forbidden")), streamed(Said("Done.")))
        [question] = agent.say_and_answer("Leave a mark.", answer)
        assert ("forbidden" if is_up else "could not check") in question["decision_reason"]
        assert agent.made() == made
