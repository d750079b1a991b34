"""What the tests of the packages share. `make test-packages` runs them; the system stays as it is."""
import os
import subprocess

import harness
from pool_case import PoolCase


def run(*command, cwd=harness.ROOT, env=None, fails=False):
    """Returns all that the command printed. The descriptors stay open for make's job server."""
    result = subprocess.run(list(map(str, command)), cwd=cwd, env=env, text=True, close_fds=False,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if bool(result.returncode) != fails:
        raise AssertionError(f"{command} gave {result.returncode}:\n{result.stdout}")
    return result.stdout


def make(*arguments):
    """Builds without CUDA on a machine that has none, which a package must be asked for by name."""
    cuda = run("make", "-s", "--eval", "cuda: ; @echo $(CUDA)", "cuda").split()[-1]
    return run("make", f"CUDA={cuda}", *arguments)


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def newest(pattern):
    return max(harness.BUILD.glob(pattern), key=os.path.getmtime)


class PackageCase(PoolCase):
    def folder_with_spaces(self):
        folder = self.folder() / "with spaces"
        folder.mkdir()
        return folder

    def assert_hardened(self, program):
        elf = run("readelf", "--wide", "--program-headers", "--dynamic", "--dyn-syms", program)
        for mark in ("Flags: NOW PIE", "GNU_RELRO", "GNU_STACK.* RW  ", "__stack_chk_fail", "printf_chk"):
            self.assertRegex(elf, mark)

    def assert_installs(self, install, remove, root):
        """`install` and `remove` work below `root`, with the prefix /opt/adit."""
        config, prefix = root / "etc/adit/adit.conf", root / "opt/adit"
        install()
        self.assertEqual(config.stat().st_mode & 0o777, 0o640)
        self.assertRegex(run(prefix / "bin/adit", "--version"), r"^adit \d+\.\d+\.\d+")
        for name in ("adit.service", "adit@.service"):
            unit = (prefix / "lib/systemd/system" / name).read_text()
            self.assertIn("ExecStart=/opt/adit/bin/adit", unit)
            self.assertNotIn("/usr/bin/adit", unit)
        config.write_text("algo = scrypt\n")
        install()
        remove()
        self.assertEqual(files_in(root), {"etc/adit/adit.conf"})
        self.assertEqual(config.read_text(), "algo = scrypt\n")
