"""What make install, deb and dist produce. `make test-packages` runs this; the system stays as it is."""
import os
import re
import shlex
import subprocess
import tarfile
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("ADIT_BUILD", ROOT / "build"))


def run(*command: object) -> str:
    result = subprocess.run(list(map(str, command)), cwd=ROOT, text=True, close_fds=False,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if result.returncode:
        raise AssertionError(f"{command} gave {result.returncode}:\n{result.stdout}")
    return result.stdout


def files_in(folder: Path) -> set[str]:
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def newest(pattern: str) -> Path:
    return max(BUILD.glob(pattern), key=os.path.getmtime)


class Packages(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="adit with spaces ")))

    def assert_hardened(self, program: Path) -> None:
        elf = run("readelf", "--wide", "--program-headers", "--dynamic", "--dyn-syms", program)
        for mark in ("Flags: NOW PIE", "GNU_RELRO", "GNU_STACK.* RW  ", "__stack_chk_fail", "printf_chk"):
            self.assertRegex(elf, mark)

    def test_install_keeps_a_config_and_uninstall_leaves_only_that(self) -> None:
        place = (f"DESTDIR={self.folder}", "PREFIX=/opt/adit")
        config, prefix = self.folder / "etc/adit/adit.conf", self.folder / "opt/adit"
        run("make", "install", *place)
        self.assertEqual(config.stat().st_mode & 0o777, 0o640)
        self.assertRegex(run(prefix / "bin/adit", "--version"), r"^adit \d+\.\d+\.\d+ .*\nCUDA: ")
        for name in ("adit.service", "adit@.service"):
            unit = (prefix / "lib/systemd/system" / name).read_text()
            self.assertIn("ExecStart=/opt/adit/bin/adit", unit)
            self.assertNotIn("/usr/bin/adit", unit)
        config.write_text("algo = scrypt\n")
        run("make", "install", *place)
        run("make", "uninstall", *place)
        self.assertEqual(files_in(self.folder), {"etc/adit/adit.conf"})
        self.assertEqual(config.read_text(), "algo = scrypt\n")

    def test_deb_is_whole_and_passes_lintian(self) -> None:
        run("make", "deb")
        package = newest("adit_*.deb")
        run("lintian", "--fail-on", "error", package)
        run("dpkg-deb", "--raw-extract", package, self.folder)
        self.assertEqual((self.folder / "DEBIAN/conffiles").read_text(), "/etc/adit/adit.conf\n")
        self.assertRegex(run("dpkg-deb", "--field", package, "Depends"), r"libssl3.*libuv1")
        self.assertLessEqual({"lib/systemd/system/adit.service", "usr/lib/sysusers.d/adit.conf",
                              "usr/share/man/man1/adit.1.gz", "usr/share/bash-completion/completions/adit"},
                             files_in(self.folder))
        self.assert_hardened(self.folder / "usr/bin/adit")

    def test_archive_mines_on_its_own_libraries(self) -> None:
        run("make", "dist")
        with tarfile.open(newest("adit-*.tar.gz")) as archive:
            self.assertEqual({name.split("/")[0] for name in archive.getnames()}, {"adit"})
            archive.extractall(self.folder)
        top = self.folder / "adit"
        for script in ("h-config.sh", "h-run.sh", "h-stats.sh"):
            self.assertTrue(os.access(top / script, os.X_OK))
        loaded = dict(re.findall(r"(\S+) => (.*) \(", run("ldd", top / "adit")))
        own = {name for name, path in loaded.items() if path.startswith(str(top))}
        self.assertLessEqual(set(loaded) - own, {"libc.so.6", "libm.so.6", "libstdc++.so.6", "libgcc_s.so.1"})
        self.assertEqual(own, files_in(top / "lib"))
        self.assertEqual(own, set(re.findall(r"(?m)^(lib\S+) ", (top / "licenses/SOURCES").read_text())))
        self.assertIn("Copyright", (top / "licenses/libuv1").read_text())
        self.assert_hardened(top / "adit")
        self.assertIn("accepted", run(top / "adit", "demo", "-a", "equihash48_5", "-d", "cpu"))

    def test_nvcc_behind_a_script_leads_to_the_same_toolkit(self) -> None:
        nvcc = run("make", "-s", "--eval", "which: ; @$(if $(CUDA_LIBS),command -v $(NVCC))", "which").strip()
        if not nvcc:
            self.skipTest("this build has no CUDA")
        script = self.folder / "wrapped-nvcc"
        script.write_text(f'#!/bin/sh\nexec {shlex.quote(nvcc)} "$@"\n')
        script.chmod(0o755)
        run("make", "dist")
        (BUILD / "adit-portable").unlink()
        output = run("env", f"PATH={self.folder}:{os.environ['PATH']}", "make", "dist", "NVCC=wrapped-nvcc")
        self.assertNotRegex(output, r"(?m)^nvcc ", "the kernels were compiled again")
        self.assertRegex(run(BUILD / "adit-portable", "--version"), r"CUDA: \d")


if __name__ == "__main__":
    unittest.main()
