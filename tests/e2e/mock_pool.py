"""A Stratum V1 pool for SHA-256d on loopback, which checks every share and misbehaves when it is told to."""
from __future__ import annotations

import contextlib
import dataclasses
import hashlib
import json
import os
import socket
import ssl
import struct
import threading
import time
from typing import Any

Message = dict[str, Any]
VERSION, BITS, TIME = 0x20000000, 0x17023A04, 0x65000000


def sha256d(data: bytes) -> bytes:
    return hashlib.sha256(hashlib.sha256(data).digest()).digest()


@dataclasses.dataclass
class Job:
    name: str
    coinbase: bytes
    extranonce: tuple[str, int]
    work: float
    sent_at: float = 0
    stale: bool = False


@dataclasses.dataclass
class Share:
    job: Job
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
                each.shutdown(socket.SHUT_RDWR)
        self.listener.close()


class Link:
    """One miner's connection. Whoever holds `lock` stalls it in both directions."""

    def __init__(self, pool: Pool, peer: socket.socket) -> None:
        self.pool, self.peer = pool, peer
        self.lock = threading.RLock()
        self.extranonce, self.work = pool.extranonce, pool.work
        self.jobs: dict[str, Job] = {}

    def write(self, data: bytes) -> None:
        with self.lock, contextlib.suppress(OSError):
            self.peer.sendall(data)

    def send(self, **message: object) -> None:
        self.write(json.dumps(message).encode() + b"\n")

    def notify(self, method: str, *params: object) -> None:
        self.send(id=None, method=method, params=params)

    def hang_up(self) -> None:
        with contextlib.suppress(OSError):
            self.peer.shutdown(socket.SHUT_RDWR)

    def set_work(self, work: float) -> None:
        with self.lock:
            self.work = work
            self.notify("mining.set_difficulty", work * 0xFFFF / 2**48)

    def set_extranonce(self, first: str, second_size: int) -> None:
        with self.lock:
            self.extranonce = first, second_size
            self.notify("mining.set_extranonce", first, second_size)

    def send_job(self, clean: bool = True, repeat: bool = False) -> Job:
        """With `repeat`, the work is that of the pool's last job, even if another connection got that."""
        with self.lock:
            if not repeat:
                self.pool.coinbase = os.urandom(16)
            for earlier in self.jobs.values():
                earlier.stale |= clean
            job = Job(os.urandom(6).hex(), self.pool.coinbase, self.extranonce, self.work, time.monotonic())
            self.jobs[job.name] = job
            header = [f"{word:08x}" for word in (VERSION, BITS, TIME)]
            self.notify("mining.notify", job.name, "00" * 32, job.coinbase.hex(), "", [], *header, clean)
            return job

    def take(self, request: Message) -> None:
        pool, method = self.pool, request.get("method")
        error: list[object] | None = None
        result: object = True
        if method == "mining.subscribe":
            result = [[], *self.extranonce]
        elif method == "mining.authorize":
            pool.logins.append(request["params"])
            error = [24, pool.login_refusal] if pool.login_refusal else None
        elif method == "mining.submit":
            error = self.judge(*request["params"][1:]) or pool.share_refusal
        elif method:
            error = [20, "Not supported"]
        else:
            return
        self.send(id=request["id"], result=None if error else result, error=error)
        if method == "mining.authorize" and not error:
            self.set_work(pool.work)
            self.send_job(repeat=pool.repeats_first_job)
            pool.links.append(self)

    def judge(self, name: str, extranonce2: str, ntime: str, nonce: str) -> list[object] | None:
        job = self.jobs.get(name)
        if not job or len(extranonce2) != 2 * job.extranonce[1]:
            return self.pool.fault(f"a share of another connection or extranonce: {name} {extranonce2}")
        root = sha256d(job.coinbase + bytes.fromhex(job.extranonce[0] + extranonce2))
        header = struct.pack("<I32x32sIII", VERSION, root, int(ntime, 16), BITS, int(nonce, 16))
        digest = sha256d(header)
        if int.from_bytes(digest, "little") > 2**256 / job.work * (1 + 1e-9):
            return self.pool.fault(f"an invalid share of job {name}")
        if digest in self.pool.seen:
            return self.pool.fault(f"a duplicate share of job {name}")
        self.pool.seen.add(digest)
        if job.stale:
            return [21, "Job not found"]
        self.pool.shares.append(Share(job, time.monotonic()))
        return None


class Pool(Server):
    """`work` is the hashes that a share takes. `links` lists the connections that have logged in."""

    def __init__(self, host: str = "127.0.0.1", tls: ssl.SSLContext | None = None, work: float = 2e4) -> None:
        super().__init__(host)
        self.tls, self.work = tls, work
        self.url = f"stratum+{'ssl' if tls else 'tcp'}://{self.address}"
        self.extranonce, self.coinbase = ("0badcafe", 4), os.urandom(16)
        self.repeats_first_job = False
        self.login_refusal = ""
        self.share_refusal: list[object] | None = None
        self.links: list[Link] = []
        self.logins: list[list[str]] = []
        self.shares: list[Share] = []
        self.seen: set[bytes] = set()
        self.faults: list[str] = []

    def fault(self, text: str) -> list[object]:
        self.faults.append(text)
        return [20, text]

    def first_share(self, job: Job) -> Share | None:
        return next((share for share in self.shares if share.job is job), None)

    def serve(self, peer: socket.socket) -> None:
        with self.tls.wrap_socket(peer, server_side=True) if self.tls else peer as stream:
            self.sockets.append(stream)
            link = Link(self, stream)
            with stream.makefile("rb") as lines:
                for line in lines:
                    if not (line.startswith(b"{") and line.endswith(b"\n")):
                        return
                    with link.lock:
                        link.take(json.loads(line))
