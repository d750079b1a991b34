"""Cards that are gone: the rig's memory of its cards, and the on-card-lost command."""
import json
import time

import harness
from rig import ALGO, RigCase, uuid


class MissingCards(RigCase):
    def mine_once(self):
        adit = self.mine(self.pool())
        adit.wait_for("share accepted")
        self.assertEqual(adit.stop(), 0)

    def test_a_card_that_is_gone_at_the_start_is_lost_until_it_is_dismissed(self):
        self.set_gpus("good", "good", "good")
        self.mine_once()
        (self.gpus / "1").unlink()
        adit = self.mine(self.pool())
        files = adit.wait_for(r"error: gpu1 \(0000:01:00.0\) is lost: .*reboot.* delete (\S+) and reload")[1]
        adit.wait_for(r"gpu2 \(0000:02:00.0\): Stand-in")
        adit.wait_for("total: .*; gpu1 lost$")
        for file in self.state.glob(files.rsplit("/", 1)[1]):
            file.unlink()
        self.reload(adit)
        self.assertNotIn("lost", self.wait_for_more(adit, "total: .*")[0])
        self.wait_for_more(adit, "gpu2: share accepted")

    def test_a_number_never_comes_to_mean_another_card(self):
        self.set_gpus("good", "good", "good")
        self.mine_once()
        (self.gpus / "0").unlink()
        listed = self.run_standin("devices", "--json", "--state-dir", self.state, status=0)
        self.assertEqual([(card["device"], card["uuid"])
                          for card in json.loads(listed.stdout)["devices"][:-1]],
                         [("gpu1", uuid(1)), ("gpu2", uuid(2))])
        self.assertRegex(listed.stderr, "gpu0 .* is lost")
        self.assertEqual(self.mine(self.pool(), "-d", 0).wait(), 3)
        adit = self.mine(self.pool(), "-d", "0,1,5")
        adit.wait_for(r"gpu1 \(0000:01:00.0\): Stand-in")
        adit.wait_for("total: .*gpu0 lost; gpu5 lost")
        adit.wait_for("gpu1: share accepted")

    def test_a_card_that_errs_or_blocks_as_it_is_listed_hides_no_other(self):
        self.set_gpus("broken", "good", "mute", "good")
        adit = self.mine(self.pool())
        adit.wait_for("gpu1: share accepted")
        adit.wait_for("gpu3: share accepted")
        self.assertRegex(adit.log, "gpu0 is lost: CUDA error 999")
        self.assertRegex(adit.log, "gpu2 is lost: .* has not opened the card.*reboot")

    def test_a_card_that_its_driver_does_not_support_is_unusable_and_not_lost(self):
        self.set_gpus("good", "ancient")
        adit = self.mine(self.pool())
        adit.wait_for(r"error: gpu1 \(0000:01:00.0\) is unusable: found a card that is too old")
        adit.wait_for("gpu0: share accepted")

    def test_a_strike_of_release_0_1_0_since_the_boot_tells_of_a_card_that_is_gone(self):
        self.set_gpus("good")
        for number, when in ((0, int(time.time())), (1, int(time.time())), (2, 1000000000)):
            self.write_strikes(number, faults=[when])
        adit = self.mine(self.pool())
        adit.wait_for("gpu0: share accepted")
        self.wait_for_more(adit, r"total: .* s; missing lost$")
        self.assertEqual([found[1] for found in adit.matches(r"error: .* delete \S+\*-(\S+).json")],
                         [uuid(1)])

    def test_a_state_folder_that_cannot_be_written_is_told_at_the_start(self):
        self.set_gpus("good")
        self.state.touch()
        adit = self.mine(self.pool())
        adit.wait_for("share accepted")
        self.assertRegex(adit.log, "warning: a restart will forget the cards and their faults: cannot write")


class OnCardLost(RigCase):
    def mine_with_command(self):
        self.calls = self.home / "the calls"
        script = 'echo $ADIT_CARD $ADIT_CARD_PCI $ADIT_CARD_UUID $ADIT_CARD_REASON >>"$0"'
        return self.mine(self.pool(), "--on-card-lost", f"sh -c '{script}' \"{self.calls}\"")

    def wait_for_calls(self, count):
        harness.wait_until(lambda: self.calls.exists() and self.calls.read_text().count("\n") >= count)
        return self.calls.read_text().splitlines()

    def test_it_runs_once_for_each_loss_even_across_restarts(self):
        self.set_gpus("good", "good")
        adit = self.mine_with_command()
        adit.wait_for("gpu1: share accepted")
        (self.gpus / "1").unlink()
        self.assertRegex(self.wait_for_calls(1)[0], f"^gpu1 0000:01:00.0 {uuid(1)} .*reboot")
        self.wait_for_more(adit, "total: .*gpu1 lost", count=3)
        self.assertEqual(adit.stop(), 0)

        adit = self.mine_with_command()
        adit.wait_for("gpu1 .* has already run for this loss")
        self.set_gpu(1, "good")
        adit.wait_for("gpu1: share accepted", since=self.reload(adit))
        self.assertEqual((adit.stop(), len(self.wait_for_calls(1))), (0, 1))

        for card in self.gpus.iterdir():
            card.unlink()
        self.assertEqual(self.mine_with_command().wait(), 3)
        self.assertCountEqual([call.split()[0] for call in self.wait_for_calls(3)], ["gpu1", "gpu0", "gpu1"])

    def test_what_only_a_shell_would_understand_is_refused(self):
        for command, cause in (("notify; reboot", "its ; would do nothing"), ("echo 'a", "not closed")):
            result = self.run_standin("-a", ALGO, "-o", "127.0.0.1:1", "-u", "w", "--on-card-lost", command,
                                      status=2)
            self.assertIn(cause, result.stderr)
