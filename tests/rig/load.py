"""A few clients that keep asking one server on loopback, and note what each reply held."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx

from rig.home import bearer, chat_request

MOST_REQUESTS = 2000


@contextmanager
def load(server, key, clients=6, **fields):
    """Yields a growing list of the complete replies. Every other client streams."""
    replies, stop = [], threading.Event()

    def keep_asking(number):
        body = chat_request(stream=bool(number % 2), **fields)
        with httpx.Client(
            base_url=server.url, headers=bearer(key), timeout=30, trust_env=False
        ) as http:
            for _ in range(MOST_REQUESTS):
                if stop.is_set():
                    return
                with suppress(httpx.TransportError):
                    replies.append(http.post("/v1/chat/completions", json=body))

    with ThreadPoolExecutor(clients) as pool:
        running = pool.map(keep_asking, range(clients))
        try:
            yield replies
        finally:
            stop.set()
            list(running)
