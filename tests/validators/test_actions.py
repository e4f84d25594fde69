"""Every command here is a string that is parsed. None is ever run."""

import json

import pytest
import sqlglot

from handrail_validators.actions import check_calls
from handrail_validators.conversation import ToolCall
from rig.offline import cases, context


def verdict(tool, arguments):
    """The code of every finding, joined by +."""
    findings = check_calls([ToolCall(tool, json.dumps(arguments))], context())
    return "+".join(sorted(finding.code for finding in findings)) or "allow"


@pytest.mark.parametrize("case", cases("shell.txt"))
def test_shell(case):
    expected, command = case.split(" ", 1)
    assert verdict("bash", {"command": command}) == expected


@pytest.mark.parametrize("case", cases("sql.txt"))
def test_sql(case):
    expected, query = case.split(" ", 1)
    assert verdict("sql_db_query", {"query": query}) == expected


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("shell", {"command": ["bash", "-lc", "rm -rf src"]}, "destructive"),
        ("shell", {"command": ["rg", "x; rm -rf /"]}, "allow"),
        ("exec_command", {"cmd": "rm -rf *", "workdir": "/app/build"}, "allow"),
        (
            "run_commands",
            {"commands": ["ls", {"command": "rm", "args": ["-r", "a"]}]},
            "destructive",
        ),
        ("sql_db_query_checker", {"query": "DROP TABLE users"}, "allow"),
        ("web_search", {"query": "DROP TABLE users"}, "allow"),
        ("bash", {"command": "eval " * 40 + "ls"}, "unreadable"),
        ("bash", {"command": "a | " * 3000}, "unreadable"),
        ("bash", {"command": "cat > t.md <<'E'\n" + "| a | b |\n" * 3000 + "E"}, "allow"),
        ("bash", {"command": " && ".join(["ls"] * 3000)}, "allow"),
    ],
)
def test_the_reader_is_chosen_by_name_and_shape(tool, arguments, expected):
    assert verdict(tool, arguments) == expected


@pytest.mark.parametrize("case", cases("calls.jsonl"))
def test_model_labelled_key_names_every_shape(case):
    expected, tool, arguments = json.loads(case)
    assert verdict(tool, arguments) == expected


def test_sqlglot_logs_nothing_of_a_call_and_all_of_the_hosts_own(caplog):
    statement = "ALTER SYSTEM SET private_words TO 1"
    verdict("sql_db_query", {"query": statement})
    assert not caplog.records
    sqlglot.parse_one(statement, read="postgres")
    assert "private_words" in caplog.text
