"""Prints the JSON Schema that editors use to check and complete a policy."""

import json

from handrail.policy.model import Policy


def policy_schema() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(schema | Policy.model_json_schema(), indent=2) + "\n"


if __name__ == "__main__":
    print(policy_schema(), end="")
