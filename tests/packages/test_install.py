"""`make install` and `make deb`."""
from package_case import PackageCase, files_in, make, newest, run


class Install(PackageCase):
    def test_install_keeps_a_config_and_uninstall_leaves_only_that(self):
        root = self.folder_with_spaces()
        place = (f"DESTDIR={root}", "PREFIX=/opt/adit")
        self.assert_installs(lambda: make("install", *place), lambda: make("uninstall", *place), root)

    def test_deb_is_whole_and_passes_lintian(self):
        make("deb")
        package, root = newest("adit_*.deb"), self.folder()
        run("lintian", "--fail-on", "error", package)
        run("dpkg-deb", "--raw-extract", package, root)
        self.assertRegex(run("dpkg-deb", "--field", package, "Depends"), r"libssl3.*libuv1")
        self.assertEqual(run("dpkg-deb", "--field", package, "Version"), run("systemd/version"))
        self.assertLessEqual({"lib/systemd/system/adit.service", "usr/lib/sysusers.d/adit.conf",
                              "usr/share/adit/adit.conf", "usr/share/man/man1/adit.1.gz",
                              "usr/share/bash-completion/completions/adit"}, files_in(root))
        self.assertEqual((root / "DEBIAN/conffiles").read_text().split(), ["/etc/logrotate.d/adit"],
                         "with the config among these, an upgrade would stop to ask about it")
        self.assert_hardened(root / "usr/bin/adit")
