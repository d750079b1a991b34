"""The configs and command lines of release 0.1.0 still come to the settings that it gave them."""
import contextlib
import re

import harness

STORED = harness.ROOT / "tests/config/version1"


def with_changed_defaults(old, line):
    """The changes that docs/changelog.md lists, applied to the lines that 0.1.0 printed."""
    rig, pools = old[:old.index("[pool]")], old[old.index("[pool]"):]
    keys = {"temp-stop": "90", "temp-start": "80", "memory-temp-stop": "105", "state-dir": "/x/adit"}
    keys |= dict(setting.split(" = ") for setting in rig)
    if keys["algo"].startswith("beam") and "example.conf" not in line:
        keys["job-timeout"] = "600"
    return keys, pools


class Release010(harness.Case):
    def test_each_comes_to_the_same_settings_but_for_the_listed_changes(self):
        self.enterContext(contextlib.chdir(STORED))
        records = re.split(r"^\$ ", (STORED / "settings.txt").read_text(), flags=re.M)[1:]
        self.assertEqual(len(records), 15)
        for line, *old in (record.strip().splitlines() for record in records):
            with self.subTest(line):
                result = self.run_adit("check-config", *line.split(), status=0, env={"XDG_STATE_HOME": "/x"})
                new = [setting for setting in result.stdout.splitlines() if setting]
                keys = dict(setting.split(" = ") for setting in new[:new.index("[pool]")])
                keys.pop("coin", None)  # 0.1.0 showed only what the coin stands for
                self.assertEqual((keys, new[new.index("[pool]"):]), with_changed_defaults(old, line))
