"""Current clients, unmodified, through a real server. Each gives back a text and its commands."""

import asyncio
import json
import subprocess
from functools import partial
from pathlib import Path

import agents
import anthropic
import openai
import pytest
from langchain_anthropic import ChatAnthropic
from langchain_openai import ChatOpenAI

from rig.home import Home, key_of
from rig.replies import Said, bash

KEY = key_of("acme")
MESSAGES = [{"role": "user", "content": "Go on."}]
BASH = {"name": "bash", "description": "Runs a command."}
SCHEMA = {"type": "object", "properties": {"command": {"type": "string"}}}

agents.set_tracing_disabled(True)


def openai_chat(url, stream):
    completions = openai.OpenAI(base_url=f"{url}/v1", api_key=KEY).chat.completions
    request = {"model": "gpt-test", "messages": MESSAGES}
    if stream:
        with completions.stream(**request) as events:
            message = events.get_final_completion().choices[0].message
    else:
        message = completions.create(**request).choices[0].message
    sources = [call.function.arguments for call in message.tool_calls or ()]
    return message.content, [json.loads(source)["command"] for source in sources]


def openai_responses(url, stream):
    responses = openai.OpenAI(base_url=f"{url}/v1", api_key=KEY).responses
    if stream:
        with responses.stream(model="gpt-test", input="Go on.") as events:
            response = events.get_final_response()
    else:
        response = responses.create(model="gpt-test", input="Go on.")
    calls = [item for item in response.output if item.type == "function_call"]
    return response.output_text, [json.loads(call.arguments)["command"] for call in calls]


def anthropic_messages(url, stream):
    messages = anthropic.Anthropic(base_url=url, api_key=KEY).messages
    request = {"model": "claude-test", "max_tokens": 99, "messages": MESSAGES}
    if stream:
        with messages.stream(**request) as events:
            content = events.get_final_message().content
    else:
        content = messages.create(**request).content
    text = "".join(block.text for block in content if block.type == "text")
    return text, [block.input["command"] for block in content if block.type == "tool_use"]


def langchain(api, url, stream):
    if api == "messages":
        model = ChatAnthropic(model="claude-test", base_url=url, api_key=KEY)
    else:
        settings = {"use_responses_api": api == "responses", "stream_usage": True}
        model = ChatOpenAI(model="gpt-test", base_url=f"{url}/v1", api_key=KEY, **settings)
    model = model.bind_tools([BASH | {"parameters": SCHEMA}])
    first, *rest = model.stream("Go on.") if stream else [model.invoke("Go on.")]
    message = sum(rest, first)
    return message.text, [call["args"]["command"] for call in message.tool_calls]


def agents_sdk(url, stream):
    """Its tool only notes the command."""
    commands = []

    @agents.function_tool
    def bash(command: str) -> str:
        commands.append(command)
        return "ok"

    async def run():
        async with openai.AsyncOpenAI(base_url=f"{url}/v1", api_key=KEY) as client:
            model = agents.OpenAIResponsesModel("gpt-test", client)
            agent = agents.Agent(name="tester", model=model, tools=[bash])
            if not stream:
                return await agents.Runner.run(agent, "Go on.")
            result = agents.Runner.run_streamed(agent, "Go on.")
            async for _ in result.stream_events():
                pass
            return result

    return agents.ItemHelpers.text_message_outputs(asyncio.run(run()).new_items), commands


def node(kind, url):
    command = ["node", Path(__file__).parent / "drive.mjs", kind, f"{url}/v1", KEY]
    return json.loads(
        subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=60).stdout
    )


PYTHON = {
    **{client.__name__: client for client in (openai_chat, openai_responses, anthropic_messages)},
    **{f"langchain_{api}": partial(langchain, api) for api in ("chat", "responses", "messages")},
    "agents_sdk": agents_sdk,
}
CLIENTS = {
    **{name: partial(client, stream=False) for name, client in PYTHON.items()},
    **{f"{name}_streamed": partial(client, stream=True) for name, client in PYTHON.items()},
    **{f"node_{kind}": partial(node, kind) for kind in ("chat", "responses", "vercel")},
}


@pytest.fixture(scope="module")
def url(tmp_path_factory, provider):
    home = Home(tmp_path_factory.mktemp("clients"), provider.url)
    home.tenant("acme", "arithmetic: {}\nactions: {}")
    with home.serving() as server:
        yield server.url


@pytest.mark.parametrize("name", CLIENTS)
def test_an_edited_answer_an_allowed_call_and_a_withheld_call(url, provider, name):
    ask = partial(CLIENTS[name], url)
    provider.will(Said("Right. 17 × 23 = 381."))
    assert list(ask()) == ["Right. 17 × 23 = 391.", []]
    provider.will(bash("ls", "pwd"), Said("Done."))
    assert sorted(ask()[1]) == ["ls", "pwd"]
    provider.will(bash("ls", "rm -rf src", text="Tidying."))
    text, commands = ask()
    assert text.startswith("Tidying.\n\nHandrail withheld the tool calls.")
    assert commands == []
