"""Eight cards that fault, hang, talk nonsense and are killed at seeded random.

SOAK_FAULTS=200 makes the long form, and SOAK_SEED chooses other faults.
"""
import collections
import os
import random
import signal

import harness
from rig import RigCase, children
from test_soak import sample, without_quarantine

FAULTS = int(os.environ.get("SOAK_FAULTS", 8))
SEED = os.environ.get("SOAK_SEED", "1")
CARDS, AT_ONCE = 8, 4
CAUSES = {"fail": "CUDA error 700", "hang": "it hangs", "babble": "nonsense", "kill": "signal 9"}
WEIGHTS = 3, 1, 1, 3
GROWTH_KIB_MAX = 2048 * harness.memory_factor(harness.STANDIN)


class FaultSoak(RigCase):
    def break_and_recover(self, adit, kinds):
        since = len(adit.lines)
        for card, kind in kinds.items():
            if kind == "kill":
                os.kill(children(adit)[f"adit-gpu{card}"], signal.SIGKILL)
            else:
                self.set_gpu(card, f"{kind} once")
        for card, kind in kinds.items():
            adit.wait_for(f"gpu{card} .* has a fault: .*{CAUSES[kind]}", since=since)
            adit.wait_for(f"gpu{card} .*: strike", since=since)
        if adit.matches("benched for", since):  # the waits would soon grow to an hour
            self.reload(adit)
        for card in kinds:
            adit.wait_for(f"gpu{card}: ready for", since=since)
            self.wait_for_more(adit, f"gpu{card}: share accepted")
        self.assertCountEqual([int(found[1]) for found in adit.matches(r"gpu(\d) .*: strike", since)], kinds)

    def test_the_right_card_is_struck_and_nothing_else_suffers(self):
        self.set_gpus(*["good"] * CARDS)
        pool, rng, samples, played = self.pool(work=2e4), random.Random(SEED), [], collections.Counter()
        adit = self.mine(pool, "--gpu-timeout", 4, "--report-every", 60, "--job-timeout", 3600,
                         algo="sha256d", env=without_quarantine())
        for card in range(CARDS):
            adit.wait_for(f"gpu{card}: share accepted")
        for _ in range(FAULTS // AT_ONCE):
            cards = rng.sample(range(CARDS), AT_ONCE)
            kinds = dict(zip(cards, rng.choices(list(CAUSES), WEIGHTS, k=AT_ONCE)))
            self.break_and_recover(adit, kinds)
            pool.send_job()
            played.update(kinds.values())
            samples.append(sample(adit.process.pid))
        harness.wait_until(lambda: len(children(adit)) == CARDS, lambda: children(adit))
        self.assertEqual(adit.stop(), 0)

        memory, descriptors = zip(*samples[len(samples) // 3:])
        if "SOAK_FAULTS" in os.environ:
            print(f"\n{dict(played)}, {len(pool.shares)} shares, {memory[0]} then {memory[-1]} KiB,",
                  f"{min(descriptors)} to {max(descriptors)} descriptors")
        self.assertEqual(len(adit.matches("has a fault")), played.total())
        self.assertEqual((len(pool.sockets) // 2, len(pool.logins), pool.faults), (1, 1, []))
        self.assertIn("invalid 0", adit.last_report())
        self.assertLessEqual(max(descriptors) - min(descriptors), 1)  # a file may be open for a moment
        self.assertLessEqual(memory[-1] - memory[0], GROWTH_KIB_MAX)
