"""A reverse proxy on 127.0.0.1. Like nginx by default, it replaces the Host header with the server's own address."""

import queue
import re
import socket
import socketserver
import threading
import time
from contextlib import contextmanager, suppress


def _relay(read, to, delay):
    """Each chunk is passed on so many seconds after it came, however many are on their way."""
    chunks = queue.SimpleQueue()

    def take():
        with suppress(OSError, ValueError):
            while chunk := read(65536):
                chunks.put((time.monotonic() + delay, chunk))
        chunks.put(None)

    threading.Thread(target=take, daemon=True).start()
    with suppress(OSError):
        for due, chunk in iter(chunks.get, None):
            time.sleep(max(0, due - time.monotonic()))
            to.sendall(chunk)
        to.shutdown(socket.SHUT_WR)


class _Forwarding(socketserver.StreamRequestHandler):
    def handle(self):
        head = b""
        while (line := self.rfile.readline()).strip():
            head += line
        if not head:
            return
        head = re.sub(rb"(?im)^host:[^\r]*", b"Host: 127.0.0.1:%d" % self.server.target, head)
        head = re.sub(rb"(?im)^connection: keep-alive", b"Connection: close", head)  # so each request has its turn here
        with socket.create_connection(("127.0.0.1", self.server.target)) as upstream:
            upstream.sendall(head + b"\r\n")
            threading.Thread(
                target=_relay, args=(upstream.recv, self.connection, self.server.delay), daemon=True
            ).start()
            _relay(self.rfile.read1, upstream, 0)


class _Proxy(socketserver.ThreadingTCPServer):
    daemon_threads, request_queue_size = True, 128
    target = delay = 0


@contextmanager
def proxying():
    """Yields the proxy, which has its address as ``url``. Set its ``target`` to a port of 127.0.0.1.

    Its ``delay`` adds so many seconds to every round trip.
    """
    with _Proxy(("127.0.0.1", 0), _Forwarding) as proxy:
        proxy.url = f"http://127.0.0.1:{proxy.server_address[1]}"
        threading.Thread(target=proxy.serve_forever, args=[0.05], daemon=True).start()
        yield proxy
        proxy.shutdown()
