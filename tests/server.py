"""A loopback server that sends exactly the bytes it is given, and records what it receives."""

import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: bytes = b""
    content_type: str | list | None = "text/html"
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.received.append((self.path, body))
        reply = self.server.replies.get(self.path.partition("?")[0], Reply(b"ok"))
        if isinstance(reply, list):
            reply = reply.pop(0) if len(reply) > 1 else reply[0]
        time.sleep(reply.delay)
        self.send_response(reply.status)
        self.send_header("Connection", "close")
        types = reply.content_type or []
        for value in [types] if isinstance(types, str) else types:
            self.send_header("Content-Type", value)
        for name, value in {"Content-Length": len(reply.body), **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(reply.body)

    do_GET = do_POST = do_HEAD = respond

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies = {}
        self.received = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def serve(self, replies):
        """Serve each reply under its name, and return their URLs."""
        self.replies.update({f"/{name}": reply for name, reply in replies.items()})
        return [f"{self.url}/{name}" for name in replies]

    @property
    def paths(self):
        return [path for path, _ in self.received]

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()
