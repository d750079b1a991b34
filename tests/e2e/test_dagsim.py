"""The DAG simulator, on the card that tests/standins/dag_trial.c describes."""
import csv
import re
import subprocess

import harness
from rig import RigCase


class Dagsim(RigCase):
    def setUp(self):
        super().setUp()
        self.set_gpus("good", "small")

    def dagsim(self, *arguments, status=0):
        result = self.run_standin("dagsim", *arguments, status=status)
        return result.stdout + result.stderr

    def sizes(self, *arguments):
        return [int(size) for size in re.findall(r"^ +(\d+) .*#", self.dagsim(*arguments), re.M)]

    def test_the_default_covers_the_card_in_round_steps(self):
        self.assertEqual(self.sizes(), [128, *range(256, 8192, 256), 8064])

    def test_a_given_range_includes_both_ends(self):
        self.assertEqual(self.sizes("--from", 100, "--to", 350, "--step", 100), [100, 200, 300, 350])
        self.assertEqual(self.sizes("--to", 64), [64])

    def test_the_fall_is_marked_but_not_the_end_of_the_cache(self):
        output = self.dagsim()
        self.assertEqual(re.findall(r"^ +(\d+) .* (#+)  <- falls$", output, re.M), [("4096", "#" * 10)])
        self.assertIn("The rate falls at 4096 MiB.", output)
        self.assertIn("The rate holds up to 2048 MiB.", self.dagsim("--to", 2048))

    def test_the_last_epochs_count_the_cache_too(self):
        # A DAG and its cache start at 1040 MiB and grow by 8.125 MiB an epoch.
        output = self.dagsim("--max-memory", 4096)
        self.assertIn("Ethash fits up to epoch 376, which ends with block 11309999.", output)
        self.assertIn("Etchash fits up to epoch 376, which ends with block 22619999.", output)
        self.assertIn("Etchash fits at no epoch.", self.dagsim("-d", 1))

    def test_the_csv_has_points_and_commas_in_any_locale(self):
        # The test makes its own locale, since one that is not installed would change nothing.
        source = self.home / "comma.txt"
        source.write_text('LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n')
        subprocess.run(["localedef", "--force", "--quiet", "-i", source, self.home / "comma"])
        # glibc's newlocale leaks its copy of LOCPATH.
        (leaks := self.home / "leaks.txt").write_text("leak:argz_add_sep\n")
        self.env |= {"LOCPATH": self.home, "LC_ALL": "comma", "LSAN_OPTIONS": f"suppressions={leaks}"}
        self.assertEqual(subprocess.check_output(["printf", "%.1f", "1"], env=harness.environment(self.env)),
                         b"1,0")
        path = self.home / "dag.csv"
        self.dagsim("--from", 1024, "--to", 4096, "--step", 3072, "--chunk", 1024, "--csv", path)
        self.assertEqual(list(csv.reader(path.read_text().splitlines())),
                         [["dag_mib", "bandwidth_gb_s", "hashrate_mh_s"],
                          ["1024", "491.5", "60.00"], ["4096", "245.5", "29.97"]])

    def test_a_csv_that_cannot_be_written_leaves_the_table(self):
        for path in (self.home / "absent" / "dag.csv", "/dev/full"):
            output = self.dagsim("--csv", path, status=1)
            self.assertIn(f"cannot write {path}", output)
            self.assertIn("The rate falls", output)

    def test_a_refusal_names_its_cause_and_spares_the_csv(self):
        path = self.home / "dag.csv"
        path.write_text("earlier")
        for arguments, status, cause in ((["--to", 9000], 3, "found room for 8190 MiB"),
                                         (["--from", 9000], 3, "lower --from"),
                                         (["--step", 1], 2, "more than 1024 sizes"),
                                         (["--chunk", 1, "--to", 4097], 3, "found room for 4095 MiB"),
                                         (["-d", "0,1"], 2, "one device"),
                                         (["-d", "cpu"], 2, "not the CPU")):
            self.assertIn(cause, self.dagsim(*arguments, "--csv", path, status=status))
        self.assertEqual(path.read_text(), "earlier")
