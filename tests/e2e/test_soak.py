"""Twelve workers against two pools that misbehave at seeded random.

SOAK_SECONDS=1200 makes the long form, and SOAK_SEED plays other pranks.
"""
import collections
import os
import random
import re
import statistics
import threading
import time
from pathlib import Path

import harness
from pool_case import PoolCase

SECONDS = float(os.environ.get("SOAK_SECONDS", 8))
SEED = os.environ.get("SOAK_SEED", "1")
WORKERS = 12
GROWTH_KIB_MAX = 4096 * harness.memory_factor(harness.ADIT)
DESCRIPTORS_AT_PLAY = 4  # a socket to each pool, and those about to close


def send_garbage(link, rng):
    link.write(rng.choice([
        rng.randbytes(rng.randrange(2000)),
        b"[" * 5000,
        b'{"id":%d,"result":"what"}' % rng.randrange(10**12, 10**30),
        b'{"method":"mining.notify","params":["x",1,2,3,[[]],null]}',
        b'{"method":"mining.set_difficulty","params":[-1e308]}',
        b'{"method":"mining.set_extranonce","params":["zz",4000000000]}',
        b'{"method":"client.show_message","params":["' + b"\\n" * rng.randrange(10**5) + b'"]}',
    ]) + b"\n")


def stall(link, rng):
    with link.lock:
        time.sleep(rng.choice([0.2, 0.2, 0.2, 4]))


def drop_in_mid_line(link, rng):
    with link.lock:
        link.write(rng.choice([b"", b'{"method":"mining.no', b"a" * (2**20 + 1)]))
        link.hang_up()


PRANKS = {
    "new job": (30, lambda link, rng: link.send_job(clean=rng.random() < 0.5)),
    "same job": (10, lambda link, rng: link.send_job(clean=rng.random() < 0.5, repeat=True)),
    "difficulty": (10, lambda link, rng: link.set_work(rng.uniform(5e3, 5e4))),
    "extranonce": (5, lambda link, rng: link.set_extranonce(rng.randbytes(4).hex(), rng.randrange(1, 9))),
    "garbage": (20, send_garbage),
    "stall": (3, stall),
    "drop": (3, drop_in_mid_line),
    "reconnect": (1, lambda link, rng: link.notify("client.reconnect")),
}


def play_pranks(pool, seed, over, played):
    rng = random.Random(seed)
    while not over.wait(rng.uniform(0, 0.2)):
        name = rng.choices(list(PRANKS), [weight for weight, _ in PRANKS.values()])[0]
        pool.repeats_first_job = rng.random() < 0.5
        if pool.links and pool.links[-1].peer.fileno() >= 0:
            PRANKS[name][1](pool.links[-1], rng)
            played.append(name)


def sample(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.search(r"RssAnon:\s+(\d+)", status)[1]), len(os.listdir(f"/proc/{pid}/fd"))


def without_quarantine():
    # AddressSanitizer holds freed memory back, by default up to 256 MiB, which would look like growth.
    options = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=1:thread_local_quarantine_size_kb=16"
    # It also keeps each allocation's stack for good, and its fast unwinder makes up ever new ones in
    # libraries that have no frame pointers.
    return {"ASAN_OPTIONS": options + ":fast_unwind_on_malloc=0"}


class Soak(PoolCase):
    def test_no_bad_share_and_no_growth(self):
        pools = [self.pool(), self.pool()]
        adit = self.start("-a", "sha256d", "-d", ",".join(["cpu:1"] * WORKERS), "-u", "wallet",
                          "--submit-timeout", 3, "--job-timeout", 5, "--retry-primary", 2,
                          "-o", pools[0].url, "-o", pools[1].url, env=without_quarantine())
        self.wait_for_share(adit, pools[0])
        over, played, samples = threading.Event(), [], []
        self.addCleanup(over.set)
        pranksters = [threading.Thread(target=play_pranks, args=(pool, f"{SEED}/{i}", over, played))
                      for i, pool in enumerate(pools)]
        for thread in pranksters:
            thread.start()
        for _ in range(40):
            time.sleep(SECONDS / 40)
            self.assertIsNone(adit.process.poll(), adit.tail())
            samples.append(sample(adit.process.pid))
        over.set()
        for thread in pranksters:
            thread.join()

        before = sum(len(pool.shares) for pool in pools)
        harness.wait_until(lambda: sum(len(pool.shares) for pool in pools) > before, adit.tail)
        self.assertEqual(adit.stop(), 0)
        memory, descriptors = zip(*samples)
        early, late = statistics.median(memory[10:20]), statistics.median(memory[30:])
        if "SOAK_SECONDS" in os.environ:
            print(f"\n{before} shares, {sum(len(pool.links) for pool in pools)} logins,",
                  f"{early} then {late} KiB, {min(descriptors)} to {max(descriptors)} descriptors,",
                  dict(collections.Counter(played)))
        self.assertRegex(adit.matches(r"total: .*")[-1][0], r"invalid 0")
        self.assertLessEqual(max(descriptors) - min(descriptors), DESCRIPTORS_AT_PLAY)
        self.assertLessEqual(late - early, GROWTH_KIB_MAX)
