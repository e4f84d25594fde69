"""What Handrail knows of its optional dependencies."""

_BUNDLED = "MODEL_COST_MAP ANTHROPIC_BETA_HEADERS AUTOROUTER_PRESETS POLICY_TEMPLATES BLOG_POSTS"
NO_CALLS_HOME = {
    **{f"LITELLM_LOCAL_{name}": "True" for name in _BUNDLED.split()},
    "LITELLM_TELEMETRY_DISABLED": "True",
    "LITELLM_MODE": "PRODUCTION",  # Otherwise it loads any .env that it finds.
    "MAX_IMAGE_URL_DOWNLOAD_SIZE_MB": "0",  # Otherwise it fetches URLs that clients name.
}
"""The environment in which litellm, which guardrails-ai imports, calls only the provider."""


def install_hint(extra: str) -> str:
    command = f'pip install ".[{extra}]"'
    return f"this needs the `{extra}` extra. In a clone of Handrail, run: {command}"
