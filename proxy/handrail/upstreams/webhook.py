"""Posts a message, signed as the Standard Webhooks specification has it."""

import hmac
import time
from base64 import b64decode, b64encode

import aiohttp

from handrail.codec import Json, dumps
from handrail.upstreams.http import proxy_for

_TIMEOUT = aiohttp.ClientTimeout(total=5)


async def post_signed(url: str, secret: str, message_id: str, message: Json) -> str | None:
    """Returns what went wrong, if anything did. The URL is a secret, so that never names it."""
    body, stamp = dumps(message), str(int(time.time()))
    try:
        key = b64decode(secret[6:] + "==") if secret.startswith("whsec_") else secret.encode()
        signature = hmac.digest(key, f"{message_id}.{stamp}.".encode() + body, "sha256")
        headers = {
            "content-type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": stamp,
            "webhook-signature": f"v1,{b64encode(signature).decode()}",
        }
        async with aiohttp.request(
            "POST",
            url,
            data=body,
            headers=headers,
            timeout=_TIMEOUT,
            proxy=proxy_for(url),
            allow_redirects=False,
        ) as response:
            return None if response.status < 300 else f"status {response.status}"
    except (aiohttp.ClientError, TimeoutError, ValueError) as error:
        return type(error).__name__
