"""The version, and what a build folder remembers."""
import os
import shlex
import shutil

import harness
from package_case import PackageCase, run


class Variables(PackageCase):
    def setUp(self):
        super().setUp()
        self.build = self.folder()

    def make(self, *arguments, **options):
        """Runs make without the variables of the make that runs these tests."""
        return run("make", f"BUILD={self.build}", *arguments, env={"PATH": os.environ["PATH"]}, **options)

    def test_no_package_is_made_without_nvcc_unless_that_is_asked_for(self):
        for target in ("deb", "install"):
            output = self.make(target, "NVCC=", f"DESTDIR={self.build}", fails=True)
            self.assertRegex(output, "no nvcc.*CUDA=0")
        self.assertIn("systemd/install", self.make("--dry-run", "install", "NVCC=", "CUDA=0"))

    def test_no_archive_is_made_without_its_toolchain(self):
        for tool in ("grep", "bash"):
            (self.build / tool).symlink_to(shutil.which(tool))
        output = run("systemd/archive/fetch-toolchain", self.build / "toolchain",
                     "systemd/archive/packages.txt", env={"PATH": str(self.build)}, fails=True)
        self.assertIn("no micromamba", output)

    def test_a_build_folder_remembers_until_it_is_cleaned(self):
        def flags(*arguments):
            self.make(self.build / "version.h", self.build / "c-flags", *arguments)
            return (self.build / "c-flags").read_text()

        flags("CUDA=0", "CFLAGS=-O1 -DFIRST")
        self.assertRegex(flags(), "-O1 -DFIRST .*CUDA=0")
        flags("CFLAGS=-DSECOND")
        self.assertRegex(flags(), "-DSECOND .*CUDA=0")
        self.make("clean")
        self.assertNotIn("SECOND", flags())

    def test_nvcc_behind_a_script_leads_to_the_same_toolkit(self):
        if not (nvcc := shutil.which("nvcc")):
            self.skipTest("this machine has no nvcc")
        script = self.build / "wrapped-nvcc"
        script.write_text(f'#!/bin/sh\nexec {shlex.quote(nvcc)} "$@"\n')
        script.chmod(0o755)
        direct, wrapped = (self.make("--eval", "show: ; @echo $(CUDA_LIBS)", "show", f"NVCC={compiler}")
                           for compiler in (nvcc, script))
        self.assertIn("cudart", direct)
        self.assertEqual(wrapped, direct)


class Version(PackageCase):
    def setUp(self):
        super().setUp()
        self.clone = self.folder()
        for name in ("systemd", "docs"):
            (self.clone / name).mkdir()
        for name in ("systemd/version", ".gitattributes"):
            shutil.copy(harness.ROOT / name, self.clone / name)
        # This tree may be a source archive, whose own copy is filled in already.
        (self.clone / "systemd/commit").write_text("$Format:%h$\n$Format:%ct$\n$Format:%s$\n")
        self.git("init")

    def git(self, *arguments, seconds=0):
        environment = {"PATH": os.environ["PATH"], "GIT_COMMITTER_DATE": f"{1_800_000_000 + seconds} +0000"}
        return run("git", "-c", "user.name=test", "-c", "user.email=test@adit.invalid", *arguments,
                   cwd=self.clone, env=environment)

    def commit(self, subject, seconds, headings):
        (self.clone / "docs/changelog.md").write_text("".join(f"## {heading}\n" for heading in headings))
        self.git("add", ".")
        self.git("commit", "--allow-empty", "-m", subject, seconds=seconds)
        return run(self.clone / "systemd/version").strip()

    def version_of_source_archive(self):
        folder = self.folder()
        self.git("archive", "--output", folder / "source.tar", "HEAD")
        run("tar", "-xf", "source.tar", cwd=folder)
        return run(folder / "systemd/version").strip()

    def test_each_commit_is_higher_whatever_its_clock_says(self):
        coming = ["0.2.0, not yet released", "0.1.0"]
        versions = [self.commit("Release 0.1.0", 0, ["0.1.0"]),
                    *(self.commit("Work", seconds, coming) for seconds in (10, 10, 5, 90_000)),
                    self.commit("Release 0.2.0", 90_001, ["0.2.0", "0.1.0"]),
                    self.commit("Work", 90_002, ["0.2.0", "0.1.0"])]
        self.assertEqual(versions[:2], ["0.1.0", "0.1.0.20270115.080010"])
        self.assertEqual(versions[-2], "0.2.0")
        for earlier, later in zip(versions, versions[1:]):
            run("dpkg", "--compare-versions", earlier, "lt", later)

    def test_a_source_archive_has_its_commits_version(self):
        for seconds, subject in enumerate(("Release 0.1.0", "Work")):
            self.assertEqual(self.commit(subject, seconds, ["0.1.0"]), self.version_of_source_archive())
