"""Runs the programs under test. Every wait has a generous deadline and fails with the log so far.

    class Example(harness.Case):
        def test_it(self):
            result = self.run_adit("verify", "-a", "sha256d", ..., status=0)     # to its end
            adit = self.start("-a", "sha256d", "-o", url, "-u", "w", "-d", "cpu:1")
            adit.wait_for(r"share accepted", count=3)
            self.assertEqual(adit.stop(), 0)
"""
import atexit
import os
import re
import signal
import socket
import subprocess
import tempfile
import threading
import time
import unittest
from pathlib import Path
from signal import SIGTERM

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ADIT_BUILD", ROOT / "build"))
SHARED = Path(os.environ.get("ADIT_SHARED", ROOT.parent / "shared"))
ADIT = BUILD / "adit"
STANDIN = BUILD / "adit-standin"  # tests/standins/standins.h says what it pretends
PATIENCE = 90

SANITIZER_REPORT = re.compile(r"(Address|Leak|Thread|UndefinedBehavior)Sanitizer|runtime error:")
INHERITED_FROM_SYSTEMD = ("NOTIFY_SOCKET", "WATCHDOG_USEC", "WATCHDOG_PID", "JOURNAL_STREAM",
                          "STATE_DIRECTORY", "CREDENTIALS_DIRECTORY")

# A program gets a new state folder at each start, unless its test names one. Never the user's own.
STATE_HOMES = tempfile.TemporaryDirectory(prefix="adit-state-")
atexit.register(STATE_HOMES.cleanup)

# A suite that runs in the background or under nohup ignores these, and so would every program that it starts.
# With a handler that does nothing, the suite still ignores them, but its programs get the default action.
for ignored in (signal.SIGHUP, signal.SIGINT):
    if signal.getsignal(ignored) == signal.SIG_IGN:
        signal.signal(ignored, lambda number, frame: None)


def memory_factor(program):
    """ThreadSanitizer keeps several pages of its own for each one that the program touches."""
    return 5 if b"libtsan.so" in program.read_bytes() else 1


def environment(extra=None):
    kept = {name: value for name, value in os.environ.items() if name not in INHERITED_FROM_SYSTEMD}
    kept["XDG_STATE_HOME"] = tempfile.mkdtemp(dir=STATE_HOMES.name)
    # adit leaves its log's thread running at the end, and ThreadSanitizer would wait a second for it. After a
    # GPU's fault, or at the deadline of a stop, it joins no thread, on purpose.
    kept["TSAN_OPTIONS"] = "atexit_sleep_ms=0:report_thread_leaks=0:" + kept.get("TSAN_OPTIONS", "")
    return kept | {name: str(value) for name, value in (extra or {}).items()}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, describe=lambda: "", seconds=PATIENCE):
    """Returns the first true value of `condition`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up after {seconds} s: {describe()}")
        time.sleep(0.02)
    return value


class Adit:
    """A running program. `lines` gathers its standard output and its log."""

    def __init__(self, *arguments, program=ADIT, env=None, **options):
        self.lines = []
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE,
                   "stderr": subprocess.STDOUT} | options
        self.process = subprocess.Popen([program, *map(str, arguments)], env=environment(env),
                                        errors="replace", **options)
        self.reader = threading.Thread(target=self._read, daemon=True)
        self.reader.start()

    def _read(self):
        for line in self.process.stdout or ():
            self.lines.append(line.rstrip("\n"))

    @property
    def log(self):
        return "\n".join(self.lines)

    def tail(self):
        return "\n".join(self.lines[-60:])

    def matches(self, pattern, since=0):
        return [found for line in self.lines[since:] if (found := re.search(pattern, line))]

    def last_report(self, label="total"):
        """Other threads may log between a report's lines, and after them."""
        return self.matches(rf" {label}: .*; accepted \d.*")[-1][0]

    def wait_for(self, pattern, count=1, since=0, seconds=PATIENCE):
        """Returns the match of the count-th line that has `pattern`, from line number `since` on."""
        def found():
            ended = self.process.poll() is not None and not self.reader.is_alive()
            matches = self.matches(pattern, since)
            if len(matches) >= count:
                return matches[count - 1]
            if ended:
                raise AssertionError(f"exit {self.process.returncode} before {pattern!r}:\n{self.tail()}")
        return wait_until(found, lambda: f"waiting for {count} of {pattern!r}:\n{self.tail()}", seconds)

    def signal(self, number):
        self.process.send_signal(number)

    def wait(self, seconds=PATIENCE):
        """Returns the exit status."""
        wait_until(lambda: self.process.poll() is not None, lambda: f"no exit:\n{self.tail()}", seconds)
        self.reader.join(seconds)
        if self.reader.is_alive():
            raise AssertionError(f"a process that it started has outlived it:\n{self.tail()}")
        return self.process.returncode

    def stop(self, number=SIGTERM):
        self.signal(number)
        return self.wait()

    def close(self):
        self.process.kill()
        self.wait()
        if self.process.stdout:
            self.process.stdout.close()
        if SANITIZER_REPORT.search(self.log):
            raise AssertionError(self.log[-8000:])


class Case(unittest.TestCase):
    def start(self, *arguments, **options):
        """An Adit that ends with the test, and fails it if a sanitizer spoke."""
        adit = Adit(*arguments, **options)
        self.addCleanup(adit.close)
        return adit

    def run_adit(self, *arguments, program=ADIT, env=None, status=None, stdout=subprocess.PIPE):
        """Returns the CompletedProcess, with stdout and stderr apart. Checks `status` where one is given."""
        result = subprocess.run([program, *map(str, arguments)], env=environment(env), timeout=PATIENCE,
                                stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.PIPE,
                                errors="replace")
        self.assertNotRegex(result.stderr, SANITIZER_REPORT)
        if status is not None:
            self.assertEqual(result.returncode, status, (result.stdout or "") + result.stderr)
        return result

    def folder(self, parent=None):
        """A new folder that ends with the test."""
        return Path(self.enterContext(tempfile.TemporaryDirectory(prefix="adit-", dir=parent)))
