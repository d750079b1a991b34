"""The pool of the end-to-end tests. It listens on loopback, speaks the dialect that it is greeted in, and
misbehaves when a test tells it to.

    pool = self.pool(work=4)        # in a PoolCase or a RigCase; a share takes 4 hashes or solutions
    pool.wait_for_shares(2)
    pool.send_job()                 # to the newest connection; pool.links has them all
    pool.logins, pool.shares, pool.requests

Shares of Stratum V1 are checked as SHA-256d, and a bad one is noted in `faults`. Those of the other dialects
are accepted unchecked. mock_dialects.py has the messages.
"""
from __future__ import annotations

import contextlib
import json
import os
import select
import socket
import ssl
import threading
import time
from typing import Any

from harness import wait_until
from mock_dialects import Dialect, Job, Message, dialect_for


class Share(tuple[str, ...]):
    """The fields that were sent, less the login and the job's id."""
    job: Job | None
    came_at: float


class Server:
    """Owns its port from the start, and refuses connections until it listens."""

    def __init__(self, host: str = "127.0.0.1") -> None:
        self.listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
        self.listener.bind((host, 0))
        self.port: int = self.listener.getsockname()[1]
        self.address = f"[{host}]:{self.port}" if ":" in host else f"{host}:{self.port}"
        self.sockets: list[socket.socket] = []

    def listen(self) -> None:
        self.listener.listen()
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                peer = self.listener.accept()[0]
                peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                self.sockets.append(peer)
                threading.Thread(target=self._serve, args=(peer,), daemon=True).start()

    def _serve(self, peer: socket.socket) -> None:
        with contextlib.suppress(OSError), peer:
            self.serve(peer)

    def serve(self, peer: socket.socket) -> None:
        """Says nothing."""
        while peer.recv(4096):
            pass

    def close(self) -> None:
        for each in [self.listener, *self.sockets]:
            with contextlib.suppress(OSError):
                socket.socket.shutdown(each, socket.SHUT_RDWR)
        self.listener.close()


class Link:
    """One miner's connection. Whoever holds `lock` stalls it in both directions."""

    dialect: Dialect  # known from the first request

    def __init__(self, pool: Pool, peer: socket.socket) -> None:
        self.pool, self.peer = pool, peer
        self.lock = threading.RLock()
        self.extranonce = pool.extranonce
        self.work = 0.0
        self.jobs: dict[str, Job] = {}

    def read(self) -> bytes:
        """Waits outside the lock and reads inside it, since two threads must not use a TLS socket at once."""
        while True:
            select.select([self.peer], [], [])
            with self.lock, contextlib.suppress(ssl.SSLWantReadError):
                self.peer.setblocking(False)
                try:
                    return self.peer.recv(65536)
                finally:
                    self.peer.setblocking(True)

    def write(self, data: bytes) -> None:
        with self.lock, contextlib.suppress(OSError):
            self.peer.sendall(data)

    def send(self, **message: object) -> None:
        self.write(json.dumps(message).encode() + b"\n")

    def notify(self, method: str, *params: object) -> None:
        self.send(id=None, method=method, params=params)

    def hang_up(self) -> None:
        with contextlib.suppress(OSError):
            socket.socket.shutdown(self.peer, socket.SHUT_RDWR)

    def set_work(self, work: float) -> None:
        """Holds from the next job on."""
        with self.lock:
            self.work = work
            self.dialect.announce_work(self)

    def set_extranonce(self, first: str, second_size: int) -> None:
        with self.lock:
            self.extranonce = first, second_size
            self.notify("mining.set_extranonce", first, second_size)

    def send_job(self, clean: bool = True, repeat: bool = False, height: int | None = None) -> Job:
        """With `repeat`, the work is that of the pool's last job, even if another connection got that."""
        pool = self.pool
        with self.lock:
            pool.jobs += 1
            if not repeat:
                pool.header = os.urandom(32)
            for earlier in self.jobs.values():
                earlier.stale |= clean
            job = Job(f"{pool.job_prefix}{pool.jobs}", pool.header, self.extranonce, self.work,
                      pool.height if height is None else height, time.monotonic())
            self.jobs[job.name] = job
            self.dialect.send_job(self, job, clean)
            return job

    def take(self, request: Message) -> None:
        pool, method = self.pool, request.get("method")
        pool.requests.append(request)
        if not hasattr(self, "dialect"):
            self.dialect = dialect_for(request, pool.dialect)
        if method == "mining.subscribe":
            self.dialect.reply(self, request, self.dialect.subscription(self))
        elif method == self.dialect.login_method:
            self.take_login(request)
        elif method == self.dialect.share_method:
            self.take_share(request)
        elif method and method != "eth_getWork":  # the first job is on its way already
            self.dialect.reply(self, request, error=[20, "Not supported"])

    def take_login(self, request: Message) -> None:
        pool = self.pool
        pool.logins.append(request.get("params") or [request["api_key"]])
        self.dialect.reply(self, request, error=[24, pool.login_refusal] if pool.login_refusal else None)
        if not pool.login_refusal:
            pool.links.append(self)
            self.set_work(pool.work or self.dialect.usual_work)
            self.send_job(repeat=pool.repeats_first_job)

    def take_share(self, request: Message) -> None:
        name, fields = self.dialect.read_share(request)
        share = Share(fields)
        share.job, share.came_at = self.jobs.get(name), time.monotonic()
        error = self.dialect.check(self, share.job, share)
        if not error:
            self.pool.shares.append(share)
        if self.pool.answers:
            self.dialect.reply(self, request, error=error or self.pool.share_refusal)


class Pool(Server):
    """A test may change any attribute while the pool runs."""

    def __init__(self, host: str = "127.0.0.1", tls: ssl.SSLContext | None = None, work: float = 0,
                 prefix: str = "", seed: str = "00" * 32, height: int = 1000000, dialect: str = "") -> None:
        super().__init__(host)
        self.tls = tls
        self.url = f"stratum+{'ssl' if tls else 'tcp'}://{self.address}"
        self.dialect = dialect  # needed for "kawpow" and "ergo", whose greeting is that of Stratum V1
        self.work = work  # the hashes or solutions that a share takes; 0 for an easy default
        self.prefix, self.extranonce = prefix, ("0badcafe", 4)  # of the nonce; of Stratum V1's coinbase
        self.seed, self.height, self.header = seed, height, os.urandom(32)
        self.repeats_first_job = False
        self.answers = True  # to shares
        self.login_refusal = ""
        self.share_refusal: list[Any] | None = None  # [code, text]

        self.job_prefix, self.jobs = "", 0  # a job's id is the prefix and its number, from 1
        self.links: list[Link] = []  # the connections that have logged in
        self.requests: list[Message] = []
        self.logins: list[list[str]] = []
        self.shares: list[Share] = []
        self.seen: set[bytes] = set()
        self.faults: list[str] = []

    def send(self, **message: object) -> None:
        self.links[-1].send(**message)

    def send_job(self, same_work: bool = False, height: int | None = None) -> Job:
        return self.links[-1].send_job(clean=not same_work, repeat=same_work, height=height)

    def wait_for_shares(self, more: int) -> None:
        goal = len(self.shares) + more
        wait_until(lambda: len(self.shares) >= goal, lambda: f"{len(self.shares)} of {goal} shares")

    def first_share(self, job: Job) -> Share | None:
        return next((share for share in self.shares if share.job is job), None)

    def fault(self, text: str) -> list[Any]:
        self.faults.append(text)
        return [20, text]

    def serve(self, peer: socket.socket) -> None:
        with self.tls.wrap_socket(peer, server_side=True) if self.tls else peer as stream:
            self.sockets.append(stream)
            link, rest = Link(self, stream), b""
            while data := link.read():
                if not (rest + data).startswith(b"{"):
                    return
                *lines, rest = (rest + data).split(b"\n")
                with link.lock:
                    for line in lines:
                        link.take(json.loads(line))


class Proxy(Server):
    """SOCKS5 with the login farm:s3cret. Whatever name is asked for, it relays to its one pool."""

    def __init__(self, pool: Pool) -> None:
        super().__init__()
        self.pool = pool
        self.asked: list[tuple[bytes, bytes, int]] = []
        self.lock = threading.Lock()  # whoever holds it stalls the last step of each handshake

    def serve(self, peer: socket.socket) -> None:
        def read(size: int) -> bytes:
            return peer.recv(size, socket.MSG_WAITALL)

        def read_field() -> bytes:
            return read(int.from_bytes(read(1)))

        read(1), read_field()
        peer.sendall(b"\5\2")
        if (read(1), read_field(), read_field()) != (b"\1", b"farm", b"s3cret"):
            return peer.sendall(b"\1\1")
        peer.sendall(b"\1\0")
        head = read(4)
        self.asked.append((head, read(4) if head.endswith(b"\1") else read_field(), int.from_bytes(read(2))))
        with socket.create_connection(("127.0.0.1", self.pool.port)) as onward:
            with self.lock:
                peer.sendall(b"\5\0\0\1" + bytes(6))
            while data := (source := select.select([peer, onward], [], [])[0][0]).recv(65536):
                (onward if source is peer else peer).sendall(data)
