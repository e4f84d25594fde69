"""Sets up the upstreams, and chooses those for a model."""

import ssl
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from fnmatch import fnmatchcase

from handrail.codec import Json
from handrail.errors import HandrailError, Refusal
from handrail.policy.config import Config, UpstreamSettings
from handrail.upstreams.http import HttpUpstream, new_session
from handrail.upstreams.upstream import Upstream
from handrail.upstreams.via_litellm import LitellmUpstream
from handrail_validators.extras import install_hint


def matches(name: str, patterns: Collection[str]) -> bool:
    return "*" in patterns or any(fnmatchcase(name, pattern) for pattern in patterns)


class Router:
    def __init__(self, config: Config) -> None:
        configured = config.settings.upstreams.items()
        self.upstreams = {name: _set_up(config, name, settings) for name, settings in configured}

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        async with new_session() as session:
            for upstream in self.upstreams.values():
                if isinstance(upstream, HttpUpstream):
                    upstream.session = session
            yield

    def serving(self, model: str) -> Upstream | None:
        """The first that has it as an alias, or whose `models` match."""
        for upstream in self.upstreams.values():
            if upstream.settings.serves(model):
                return upstream
        return None

    def route(self, model: str, api: str | None = None) -> list[Upstream]:
        """The upstream that serves it, then those of its fallbacks that speak this API, or any."""
        first = self.serving(model)
        if first is None:
            raise Refusal(404, "model_not_found", f"No upstream serves the model `{model}`.")
        if api and not first.speaks(api):
            message = f"`{model}` is served by upstream `{first.name}`, which speaks another API."
            raise Refusal(400, "wrong_api", f"{message} With `api: litellm` it would translate.")
        fallbacks = (self.upstreams[name] for name in first.settings.fallbacks)
        return [first, *(upstream for upstream in fallbacks if not api or upstream.speaks(api))]


def _set_up(config: Config, name: str, settings: UpstreamSettings) -> Upstream:
    at = ["upstreams", name]
    key = config.reveal(settings.api_key, [*at, "api_key"]) if settings.api_key else None
    tls, ca_file = None, settings.ca_file and config.folder / settings.ca_file
    if ca_file:
        tls = ssl.create_default_context()
        try:
            tls.load_verify_locations(ca_file)
        except OSError:
            message = f"{ca_file} is not a file of PEM certificates."
            raise HandrailError(config.file.problem([*at, "ca_file"], message)) from None
    if settings.api != "litellm":
        return HttpUpstream(name, settings, key, tls)
    given = {"api_base": settings.base_url, "api_key": key, "ssl_verify": ca_file}
    options: Json = {option: str(value) for option, value in given.items() if value}
    for option, value in settings.options.items():
        secret = isinstance(value, str) and value.startswith(("env:", "file:"))
        options[option] = config.reveal(str(value), [*at, "options", option]) if secret else value
    try:
        return LitellmUpstream(name, settings, options)
    except ModuleNotFoundError:
        raise HandrailError(config.file.problem([*at, "api"], install_hint("litellm"))) from None
