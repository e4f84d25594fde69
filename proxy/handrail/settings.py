"""What the configuration and the policies are built from: mappings, lists of names, secrets."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, model_validator
from pydantic_core import PydanticCustomError

from handrail.errors import HandrailError, suggestion
from handrail.files import read_text
from handrail_validators.text.patterns import check_pattern

Location = Sequence[str | int]
"""The keys and positions that lead to a value in a file."""


class Settings(BaseModel):
    """A mapping that a person wrote. An unknown key is a mistake, never ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    @classmethod
    def keys_taken(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        known = cls.keys_taken()
        for key in data:
            if key not in known:
                context = {"key": key, "hint": suggestion(key, known)}
                raise PydanticCustomError("unknown_key", "unknown key. {hint}", context)
        return data


def listed(value: Any) -> Any:
    """A list of one may be written without its brackets."""
    return [value] if isinstance(value, str) else value


Names = Annotated[tuple[str, ...], BeforeValidator(listed, json_schema_input_type=str | list[str])]
Pattern = Annotated[str, AfterValidator(check_pattern)]


def _names_a_secret(value: str) -> str:
    if not value.startswith(("env:", "file:")) or not value.isprintable():
        raise ValueError("write `env:NAME` or `file:PATH`, not the secret itself")
    return value


Secret = Annotated[str, AfterValidator(_names_a_secret)]
"""A secret is named in a file, never written in it: `env:NAME` or `file:PATH`."""


def reveal(secret: str, folder: Path) -> str:
    """`folder` is that of the file which names the secret."""
    kind, _, name = secret.partition(":")
    name = name.strip()
    value = (os.environ.get(name, "") if kind == "env" else read_text(folder / name)).strip()
    if not value:
        where = (
            f"the environment variable {name} is not set" if kind == "env" else f"{name} is empty"
        )
        raise HandrailError(f"{where}.")
    if not (value.isascii() and value.isprintable()):
        raise HandrailError(f"{secret} should hold one line of ASCII.")
    return value
