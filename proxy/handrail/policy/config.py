"""`handrail.yaml`: the store, the policies folder, the upstreams and the limits."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from pydantic import ByteSize, Field, PositiveFloat, PositiveInt, field_validator

from handrail.errors import HandrailError
from handrail.files import read_text
from handrail.policy.secret import Secret, reveal
from handrail.policy.yaml_file import Location, Settings, YamlFile

_MIB = 2**20


class UpstreamSettings(Settings):
    api: Literal["openai", "anthropic"]
    base_url: str
    api_key: Secret | None = None
    models: tuple[str, ...] = ("*",)

    @field_validator("base_url")
    @classmethod
    def _is_http(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("it should be a URL such as https://api.openai.com/v1")
        if parts.username or parts.password:
            raise ValueError("it should hold no credentials. Name them in `api_key`")
        return url


class Limits(Settings):
    request_size: ByteSize = ByteSize(32 * _MIB)
    held_size: ByteSize = ByteSize(8 * _MIB)
    document_size: ByteSize = ByteSize(50 * _MIB)
    json_depth: int = Field(default=200, gt=0, le=250)
    rounds: PositiveInt = 4
    guard_seconds: PositiveFloat = 30
    keepalive_seconds: PositiveFloat = 15


class ConfigSettings(Settings):
    store: str = "sqlite:///handrail.db"
    policies: Path = Path("policies")
    upstreams: dict[str, UpstreamSettings] = Field(min_length=1)
    limits: Limits = Limits()

    @field_validator("store")
    @classmethod
    def _is_a_database(cls, url: str) -> str:
        if not url.startswith("sqlite:///") or url in ("sqlite:///", "sqlite:///:memory:"):
            raise ValueError("it should name a file, as in sqlite:///handrail.db")
        return url


@dataclass(frozen=True)
class Config:
    """The settings, with paths made relative to their file."""

    file: YamlFile
    settings: ConfigSettings

    @classmethod
    def load(cls, path: Path) -> "Config":
        if not path.exists():
            raise HandrailError(f"{path} does not exist. Run `handrail init`, or pass --config.")
        file = YamlFile(path, read_text(path))
        config = cls(file, file.validate(ConfigSettings, file.data))
        if not config.policies.is_dir():
            raise HandrailError(file.problem(["policies"], f"{config.policies} is not a folder."))
        return config

    @property
    def folder(self) -> Path:
        return self.file.path.parent

    @property
    def policies(self) -> Path:
        return self.folder / self.settings.policies

    @property
    def store(self) -> str:
        return f"sqlite:///{self.folder / self.settings.store.removeprefix('sqlite:///')}"

    def reveal(self, secret: str, location: Location) -> str:
        try:
            return reveal(secret, self.folder)
        except HandrailError as error:
            raise HandrailError(self.file.problem(location, str(error))) from None
