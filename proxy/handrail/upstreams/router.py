"""Chooses the upstream for a model."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from handrail.errors import Refusal
from handrail.policy.config import Config
from handrail.upstreams.http import HttpUpstream, new_session
from handrail.upstreams.upstream import Upstream


def matches(model: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(model, pattern) for pattern in patterns)


def provider_keys(config: Config) -> dict[str, str]:
    return {
        name: config.reveal(settings.api_key, ["upstreams", name, "api_key"])
        for name, settings in config.settings.upstreams.items()
        if settings.api_key
    }


class Router:
    def __init__(self, config: Config) -> None:
        keys = provider_keys(config)
        self._settings = config.settings.upstreams
        self._session = new_session()
        self.upstreams: list[Upstream] = [
            HttpUpstream(name, settings, keys.get(name), self._session)
            for name, settings in self._settings.items()
        ]

    def serving(self, model: str) -> Upstream | None:
        """The first whose `models` match."""
        return next(
            (u for u in self.upstreams if matches(model, self._settings[u.name].models)), None
        )

    def route(self, model: str, api: str) -> Upstream:
        upstream = self.serving(model)
        if upstream is None:
            raise Refusal(404, "model_not_found", f"No upstream serves the model `{model}`.")
        if not upstream.speaks(api):
            message = (
                f"`{model}` is served by upstream `{upstream.name}`, which speaks another API."
            )
            raise Refusal(400, "wrong_api", message)
        return upstream

    async def close(self) -> None:
        await self._session.close()
