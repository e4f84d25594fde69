"""A scripted provider on loopback."""

import json
import select
import socket
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from rig.replies import Said, encode

RESET = object()
"""In `Raw.steps`: drop the connection."""


@dataclass
class Raw:
    """Steps are bytes to send, RESET, or an event to wait for."""

    steps: list
    status: int = 200
    headers: dict = field(default_factory=dict)


def json_reply(value, status=200, headers=None):
    headers = {"Content-Type": "application/json", **(headers or {})}
    return Raw([json.dumps(value).encode()], status, headers)


@dataclass
class Received:
    path: str
    headers: dict
    body: dict | None


class Provider(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.will(Said("Noted."))
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def will(self, *replies):
        """Give these replies in turn, and the last one from then on. One may be a function."""
        self.replies, self.requests, self.hung_up = list(replies), [], threading.Event()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        self.hung_up.set()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = raw if "protobuf" in headers.get("content-type", "") else json.loads(raw or "null")
        received = Received(self.path, headers, body)
        self.server.requests.append(received)
        replies = self.server.replies
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        reply = reply(received) if callable(reply) else reply
        if isinstance(reply, Said | list):
            kind = "text/event-stream" if received.body.get("stream") else "application/json"
            reply = Raw([encode(self.path, received.body, reply)], 200, {"Content-Type": kind})
        self.send_response(reply.status)
        for name, value in {**reply.headers, "Transfer-Encoding": "chunked"}.items():
            self.send_header(name, value)
        self.end_headers()
        if all(map(self.take, reply.steps)):
            self.wfile.write(b"0\r\n\r\n")
        else:
            self.close_connection = True

    do_GET = do_POST

    def do_CONNECT(self):
        """As a forward proxy: a tunnel, to loopback only."""
        self.server.requests.append(Received(self.path, {}, None))
        host, _, port = self.path.rpartition(":")
        if host != "127.0.0.1":
            self.send_error(403)
            return
        self.send_response(200)
        self.end_headers()
        self.close_connection = True
        with socket.create_connection((host, int(port))) as far:
            other = {far: self.connection, self.connection: far}
            while ready := select.select(list(other), [], [], 5)[0]:
                if not (data := ready[0].recv(65536)):
                    break
                other[ready[0]].sendall(data)

    def take(self, step):
        if isinstance(step, bytes):
            self.wfile.write(b"%x\r\n%b\r\n" % (len(step), step))
        elif step is RESET:
            return False
        else:
            return self.wait(step)
        return True

    def wait(self, event):
        for _ in range(1000):
            if event.is_set():
                return True
            if select.select([self.connection], [], [], 0.02)[0]:
                self.server.hung_up.set()
                break
        return False

    def log_message(self, *_):
        pass
