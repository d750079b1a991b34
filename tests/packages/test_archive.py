"""`make dist`. The kernels are left out, since they would take longer than all other checks together."""
import os
import re
import shutil
import subprocess
import tarfile
import unittest

from package_case import PackageCase, files_in, newest, run

GLIBC = {"libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1"}


@unittest.skipUnless(shutil.which("micromamba"), "the archive's toolchain needs micromamba")
class Archive(PackageCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run("make", "dist", "CUDA=0", "AMD=0")

    def setUp(self):
        super().setUp()
        folder = self.folder_with_spaces()
        with tarfile.open(newest("adit-*.tar.gz")) as archive:
            self.assertEqual({name.split("/")[0] for name in archive.getnames()}, {"adit"})
            archive.extractall(folder)
        self.top = folder / "adit"
        self.program = self.top / "adit"

    def test_it_mines_on_its_own_libraries_and_an_old_glibc(self):
        loaded = dict(re.findall(r"(\S+) => (.*) \(", run("ldd", self.program)))
        own = {name for name, path in loaded.items() if path.startswith(str(self.top))}
        self.assertLessEqual(set(loaded) - own, GLIBC)
        self.assertEqual(own, files_in(self.top / "lib"))
        self.assertEqual(own, set(re.findall(r"(?m)^(lib\S+) ", (self.top / "licenses/SOURCES").read_text())))
        self.assertIn("Copyright", (self.top / "licenses/libuv/LICENSE").read_text())
        symbols = run("readelf", "--wide", "--dyn-syms", self.program, *(self.top / "lib").iterdir())
        self.assertLessEqual(max(map(int, re.findall(r"@GLIBC_2\.(\d+)", symbols))), 27)
        self.assertIn("rpath: [$ORIGIN/lib]", run("readelf", "--dynamic", self.program))
        self.assert_hardened(self.program)
        self.assertIn("accepted", run(self.program, "demo", "-a", "equihash48_5", "-d", "cpu"))

    def test_hiveos_can_install_it(self):
        self.assertRegex(newest("adit-*.tar.gz").name, r"^adit-[\d.]+\.tar\.gz$")
        for script in ("h-config.sh", "h-run.sh", "h-stats.sh"):
            self.assertTrue(os.access(self.top / script, os.X_OK))

    def test_its_installer_keeps_a_config_and_removes_all_else(self):
        root = self.folder_with_spaces()
        command = ("env", f"DESTDIR={root}", "PREFIX=/opt/adit", self.top / "install")
        self.assert_installs(lambda: run(*command), lambda: run(*command, "--remove"), root)

    def test_it_trusts_the_roots_of_each_distribution(self):
        if subprocess.run(["unshare", "--map-root-user", "--mount", "true"]).returncode:
            self.skipTest("this machine allows no mount namespace")
        pool = self.tls_pool()

        def mine_with_bundle(place):
            bundle = (etc := self.folder()) / place
            bundle.parent.mkdir(parents=True)
            shutil.copy(pool.certificate, bundle)
            script = 'unset SSL_CERT_FILE SSL_CERT_DIR; mount --bind "$0" /etc && exec "$@"'
            return self.start("--map-root-user", "--mount", "sh", "-c", script, etc, self.program,
                              "-a", "sha256d", "-d", "cpu:1", "-o", pool.url, "-u", "wallet",
                              "--state-dir", etc, program="unshare")

        mine_with_bundle("elsewhere/roots.pem").wait_for("not trusted")
        for place in ("ssl/certs/ca-certificates.crt", "pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
                      "ssl/ca-bundle.pem"):
            adit = mine_with_bundle(place)
            adit.wait_for("share accepted")
            adit.stop()
