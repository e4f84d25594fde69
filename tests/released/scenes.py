"""What the release was asked, to fill its store, and what later versions are asked again."""

import shutil
from pathlib import Path

from rig.home import Home, key_of
from rig.provider import json_reply
from rig.replies import Said, bash, message_item

STORE = Path(__file__).with_name("store")
MEALS = "Meals during business travel are repaid up to $60 a day [expense-policy@2.0 §2.1]."
REASONING = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2VjcmV0"}
CALCULATE = Said(calls=[("calculate", {"expression": "60 * 3"})])


def open_home(folder, store, provider):
    """The released configuration and policies, for this store and provider."""
    home = Home(folder)
    shutil.copytree(STORE / "policies", folder / "policies", dirs_exist_ok=True)
    config = (STORE / "handrail.yaml").read_text(encoding="utf-8")
    home.config.write_text(config.replace("http://127.0.0.1:9", provider.url), encoding="utf-8")
    home.env |= {
        "STORE": store,
        "BOSS_KEY": key_of("boss"),
        "AUDIT_KEY": "the key of the released store",
        "LOGNAME": "operator",
    }
    return home


def receipts(server, provider):
    """Between them, they have every field that a receipt can have."""
    question = "What is repaid for meals?"
    found = []
    for key, api, replies in [
        ("office", "chat", [Said(MEALS)]),
        ("office", "messages", [CALCULATE, Said(MEALS)]),
        ("office", "chat", [json_reply({"error": {"message": "No tools."}}, 400), Said(MEALS)]),
        ("office", "responses", [Said(MEALS.replace("§2.1", "§9"))]),
        ("watcher", "chat", [Said("So 6 × 7 = 48.")]),
        ("agent", "responses", [[REASONING, message_item("Done.")]]),
        ("agent", "chat", [bash("rm -rf reports")]),
    ]:
        provider.will(*replies)
        found.append(server.ask(key, api, question).json()["handrail"])
    provider.will(Said("Noted."))
    found.append(server.chat("agent", "Which database serves the reports?").json()["handrail"])
    tools = [{"type": "function", "function": {"name": "bash"}}]
    found.append(server.chat("careful", tools=tools).json()["handrail"])
    return found


def fields(value, path=""):
    """The path and type of each value in some JSON."""
    if isinstance(value, dict):
        return {found for key in value for found in fields(value[key], f"{path}.{key}")}
    if isinstance(value, list):
        return {f"{path}: list"}.union(*(fields(item, f"{path}[]") for item in value))
    return {f"{path}: {type(value).__name__}"}
