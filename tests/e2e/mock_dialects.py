"""The messages of the mock pool, with a class for each dialect."""
from __future__ import annotations

import dataclasses
import hashlib
import struct
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mock_pool import Link

Message = dict[str, Any]
Refusal = list[Any] | None  # [code, text]

REPLAYED_INPUT = bytes(range(32)).hex()


@dataclasses.dataclass
class Job:
    name: str
    header: bytes  # what sets its work apart: a header's hash, or Stratum V1's coinbase
    extranonce: tuple[str, int]
    work: float
    height: int
    sent_at: float
    stale: bool = False

    @property
    def target(self) -> int:
        return 2**256 // int(self.work) - 1


def sha256d(data: bytes) -> bytes:
    return hashlib.sha256(hashlib.sha256(data).digest()).digest()


class Dialect:
    """What the descendants of Bitcoin's stratum have in common."""
    login_method, share_method = "mining.authorize", "mining.submit"
    usual_work = 8.0

    def subscription(self, link: Link) -> object:
        return [None, link.pool.prefix]

    def reply(self, link: Link, request: Message, result: object = True, error: Refusal = None) -> None:
        link.send(id=request["id"], result=None if error else result, error=error)

    def announce_work(self, link: Link) -> None:
        """Does nothing where each job carries its target."""

    def send_job(self, link: Link, job: Job, clean: bool) -> None:
        raise NotImplementedError

    def read_share(self, request: Message) -> tuple[str, list[str]]:
        """Returns the job's id and the share's fields."""
        return request["params"][1], request["params"][2:]

    def check(self, link: Link, job: Job | None, fields: tuple[str, ...]) -> Refusal:
        return None


class StratumV1(Dialect):
    VERSION, BITS, TIME = 0x20000000, 0x17023A04, 0x65000000
    usual_work = 2e4

    def subscription(self, link: Link) -> object:
        return [[], *link.extranonce]

    def announce_work(self, link: Link) -> None:
        link.notify("mining.set_difficulty", link.work * 0xFFFF / 2**48)

    def send_job(self, link: Link, job: Job, clean: bool) -> None:
        words = [f"{word:08x}" for word in (self.VERSION, self.BITS, self.TIME)]
        link.notify("mining.notify", job.name, "00" * 32, job.header.hex(), "", [], *words, clean)

    def check(self, link: Link, job: Job | None, fields: tuple[str, ...]) -> Refusal:
        extranonce2, ntime, nonce = fields
        if not job or len(extranonce2) != 2 * job.extranonce[1]:
            return link.pool.fault(f"a share of another connection or extranonce: {fields}")
        root = sha256d(job.header + bytes.fromhex(job.extranonce[0] + extranonce2))
        header = struct.pack("<I32x32sIII", self.VERSION, root, int(ntime, 16), self.BITS, int(nonce, 16))
        digest = sha256d(header)
        if int.from_bytes(digest, "little") > 2**256 / job.work * (1 + 1e-9):
            return link.pool.fault(f"an invalid share of job {job.name}")
        if digest in link.pool.seen:
            return link.pool.fault(f"a duplicate share of job {job.name}")
        link.pool.seen.add(digest)
        return [21, "Job not found"] if job.stale else None


class Zip301(Dialect):
    def send_job(self, link: Link, job: Job, clean: bool) -> None:
        link.notify("mining.set_target", f"{job.target:064x}")
        fields = ["04000000", job.header.hex(), "11" * 32, "00" * 32, "00000060", "ffff071f"]
        link.notify("mining.notify", job.name, *fields, clean)


class Beam(Dialect):
    """Every job has the input that adit-standin has solutions for."""
    login_method, share_method = "login", "solution"
    usual_work = 1

    def reply(self, link: Link, request: Message, result: object = True, error: Refusal = None) -> None:
        if error:
            members = {"code": error[0], "description": error[1]}
        elif request["method"] == "login":
            members = {"code": 0, "nonceprefix": link.pool.prefix, "forkheight": 321321,
                       "forkheight2": 777777}
        else:
            members = {"code": 1}
        link.send(id=request["id"], method="result", **members)

    def send_job(self, link: Link, job: Job, clean: bool) -> None:
        packed = (int(job.work).bit_length() - 1) << 24  # the work, rounded down to a power of two
        link.send(method="job", id=job.name, input=REPLAYED_INPUT, difficulty=packed, height=job.height)

    def read_share(self, request: Message) -> tuple[str, list[str]]:
        return request["id"], [request["nonce"], request["output"]]


class EthProxy(Dialect):
    login_method, share_method = "eth_submitLogin", "eth_submitWork"

    def send_job(self, link: Link, job: Job, clean: bool) -> None:
        link.send(id=0, result=[f"0x{job.header.hex()}", f"0x{link.pool.seed}", f"0x{job.target:064x}"])

    def read_share(self, request: Message) -> tuple[str, list[str]]:
        return "", request["params"]


class NiceHash(Dialect):
    NAME = "EthereumStratum/1.0.0"

    def subscription(self, link: Link) -> object:
        return [["mining.notify", "1", self.NAME], link.pool.prefix]

    def announce_work(self, link: Link) -> None:
        link.notify("mining.set_difficulty", link.work / 2**32)

    def send_job(self, link: Link, job: Job, clean: bool) -> None:
        link.notify("mining.notify", job.name, link.pool.seed, job.header.hex(), clean)


class KawPow(Dialect):
    def send_job(self, link: Link, job: Job, clean: bool) -> None:
        link.notify("mining.notify", job.name, job.header.hex(), link.pool.seed, f"{job.target:064x}", clean,
                    job.height, "1b00ffff")


class Ergo(Dialect):
    def send_job(self, link: Link, job: Job, clean: bool) -> None:
        link.notify("mining.notify", job.name, job.height, job.header.hex(), "", "", 2, str(job.target), "",
                    clean)


def dialect_for(greeting: Message, name: str) -> Dialect:
    params = greeting.get("params", [])
    if name:
        return {"kawpow": KawPow, "ergo": Ergo}[name]()
    if greeting["method"] != "mining.subscribe":
        return Beam() if greeting["method"] == "login" else EthProxy()
    if NiceHash.NAME in params:
        return NiceHash()
    return Zip301() if len(params) == 4 else StratumV1()
