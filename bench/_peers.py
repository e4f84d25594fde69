"""Installs each peer in an environment of its own, and starts it with no check and no telemetry."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable

from _load import Target
from _rig import HERE, UVICORN, Bed

from handrail_validators.extras import NO_CALLS_HOME

_HOME = HERE.parent / ".tools/peers"
_ON_LOOPBACK = """const net = require("net"), listen = net.Server.prototype.listen;
net.Server.prototype.listen = function (port, ...rest) {
  return listen.call(this, port, "127.0.0.1", rest.find((each) => typeof each === "function"));
};"""
_NEMO = """import sys, uvicorn
from nemoguardrails.server import api
api.app.rails_config_path, api.app.default_config_id, api.app.disable_chat_ui = "nemo", "nemo", True
uvicorn.run(api.app, port=int(sys.argv[1]), access_log=False, log_level="error")"""


def _python(name: str, *packages: str) -> str:
    uv, env = os.environ.get("UV") or shutil.which("uv") or HERE.parent / ".uv/bin/uv", _HOME / name
    subprocess.run([uv, "venv", "-q", "--allow-existing", env], check=True)
    subprocess.run([uv, "pip", "install", "-q", "--python", env, *packages], check=True)
    return str(env / "bin")


def forwarder(bed: Bed) -> Target:
    return Target(bed.start([*UVICORN, "_forwarder:app"], {"UPSTREAM": bed.url}))


def litellm(bed: Bed) -> Target:
    programs = _python("litellm", "litellm[proxy]==1.108.22")
    route = {"model": "openai/*", "api_base": bed.url, "api_key": "none"}
    config = {"model_list": [{"model_name": "*", "litellm_params": route}]}
    config |= {"general_settings": {"master_key": (key := f"sk-{os.urandom(16).hex()}")}}
    (bed.folder / "litellm.yaml").write_text(json.dumps(config))
    command = [f"{programs}/litellm", "--config=litellm.yaml", "--host=127.0.0.1", "--port={port}"]
    server = bed.start(command, NO_CALLS_HOME | {"LITELLM_LOG": "ERROR"}, "/health/liveliness")
    return Target(server, {"Authorization": f"Bearer {key}"})


def portkey(bed: Bed) -> Target:
    quietly = ["--silent", "--ignore-scripts", "--no-audit", "--no-fund"]
    install = ["npm", "install", *quietly, "--prefix", _HOME / "portkey"]
    subprocess.run([*install, "@portkey-ai/gateway@1.15.2"], check=True)
    (bed.folder / "loopback.cjs").write_text(_ON_LOOPBACK)  # It has no setting for its address.
    script = _HOME / "portkey/node_modules/@portkey-ai/gateway/build/start-server.js"
    command = ["node", "--require=./loopback.cjs", str(script), "--headless", "--port={port}"]
    headers = {"x-portkey-provider": "openai", "x-portkey-custom-host": bed.url}
    return Target(
        bed.start(command, {"NODE_ENV": "production"}), headers | {"Authorization": "Bearer none"}
    )


def nemo(bed: Bed) -> Target:
    programs = _python("nemo", "nemoguardrails[server]==0.24.1", "uvloop", "httptools")
    (bed.folder / "nemo").mkdir()
    main = {"type": "main", "engine": "openai", "model": "mix", "parameters": {"base_url": bed.url}}
    (bed.folder / "nemo/config.yml").write_text(json.dumps({"models": [main]}))
    env = {"NEMO_GUARDRAILS_NO_USAGE_STATS": "1", "NEMO_GUARDRAILS_IORAILS_ENGINE": "1"}
    env |= {"MAIN_MODEL_ENGINE": "openai", "MAIN_MODEL_BASE_URL": bed.url, "OPENAI_API_KEY": "none"}
    server = bed.start([f"{programs}/python", "-c", _NEMO, "{port}"], env)
    return Target(server, fields={"guardrails": {"config_id": "nemo"}})


PEERS: dict[str, Callable[[Bed], Target]] = {
    "Bare forwarder": forwarder,
    "Portkey": portkey,
    "NeMo IORails": nemo,
    "LiteLLM": litellm,
}
