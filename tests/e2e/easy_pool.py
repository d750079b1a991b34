"""A pool that accepts every share, for tests of the daemon. It speaks the protocol it is greeted in."""
import contextlib
import json
import socket
import threading

from harness import wait_until

REPLAYED_INPUT = bytes(range(32)).hex()


class EasyPool:
    def __init__(self, work=8, prefix="", seed="00" * 32):
        self.work, self.prefix, self.seed = work, prefix, seed
        self.shares, self.logins = [], []  # a share is the fields that were sent, less the job's id
        self.answers = True
        self.jobs = 0
        self.lock = threading.RLock()
        self.peer = self.protocol = None
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"stratum+tcp://127.0.0.1:{self.listener.getsockname()[1]}"
        self.thread = threading.Thread(target=self._serve, daemon=True)
        self.thread.start()

    def close(self):
        for connection in filter(None, (self.listener, self.peer)):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.thread.join()
        self.listener.close()

    def wait_for_shares(self, more):
        goal = len(self.shares) + more
        wait_until(lambda: len(self.shares) >= goal, lambda: f"{len(self.shares)} of {goal} shares")

    def send(self, **message):
        with self.lock, contextlib.suppress(OSError):
            self.peer.sendall(json.dumps(message).encode() + b"\n")

    def send_job(self, same_work=False, height=1000000):
        """Beam's job is always the one that adit-standin has solutions for."""
        with self.lock:
            self.jobs += 1
            target = f"{2**256 // self.work - 1:064x}"
            header = f"{1 if same_work else self.jobs:064x}"
            if self.protocol == "login":
                self.send(method="job", id=str(self.jobs), input=REPLAYED_INPUT, difficulty=0, height=height)
            elif self.protocol == "eth_submitLogin":
                self.send(id=0, result=["0x" + header, "0x" + self.seed, "0x" + target])
            else:
                self.send(method="mining.set_target", params=[target])
                fields = ["04000000", header, "11" * 32, "00" * 32, "00000060", "ffff071f"]
                self.send(method="mining.notify", params=[str(self.jobs), *fields, not same_work])

    def _serve(self):
        while True:
            try:
                self.peer, _ = self.listener.accept()
            except OSError:
                return
            self.peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            with self.peer, self.peer.makefile("rb") as lines, contextlib.suppress(OSError):
                for line in lines:
                    if line.endswith(b"\n"):
                        self._answer(json.loads(line))

    def _answer(self, request):
        method, params, number = request["method"], request.get("params"), request.get("id")
        if method == "mining.subscribe":
            self.send(id=number, result=[None, self.prefix], error=None)
        elif method in ("login", "mining.authorize", "eth_submitLogin"):
            self.protocol = method
            self.logins.append(params or [request["api_key"]])
            self.send(id=number, **({"result": True} if params else
                                    {"method": "result", "code": 0, "nonceprefix": self.prefix,
                                     "forkheight": 321321, "forkheight2": 777777}))
            self.send_job()
        elif method in ("solution", "mining.submit", "eth_submitWork"):
            self.shares.append((request["nonce"], request["output"]) if method == "solution" else
                               tuple(params[-3:]))
            if self.answers:
                self.send(id=number, **({"result": True} if params else {"method": "result", "code": 1}))
        elif method != "eth_getWork":
            self.send(id=number, result=True)
