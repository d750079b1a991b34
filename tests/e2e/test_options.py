"""Lines written for other miners, check-config, the completion and the man page."""
import re
import select
import shlex
import shutil
import socket
import subprocess
import unittest

import harness

BEAM = "1111aaaa2222bbbb3333cccc4444dddd5555eeee6666ffff7777aaaa8888bbbb99.rig1"
BTG = "GExamp1eAddress1111111111111111111.rig1"
ETC = "0x1111111111111111111111111111111111111111"

# A line, and what check-config must print for it: algo, pers, devices, and each pool's keys.
PASTED = [
    (f"--coin BEAM --pool b.example.com:5252 --user {BEAM}",
     f"beam all stratum+ssl://b.example.com:5252 {BEAM}"),
    ("--algo BEAM-III --pool b:1130 --user W", "beamhash3 all stratum+ssl://b:1130 W"),
    ("--coin BEAM --pool b --port 3333 --user W", "beam all stratum+ssl://b:3333 W"),
    ("--algo BEAM-III --pool b:9200 --user W --pass x --tls off", "beamhash3 all stratum+tcp://b:9200 W"),
    ("--algo beamhash --server b:5252 --ssl 1 --user W", "beam all stratum+ssl://b:5252 W"),
    (f"--par=beam3 --url=ssl://{BEAM}@b:5252", f"beamhash3 all stratum+ssl://b:5252 {BEAM}"),
    ("--server 127.0.0.1:17000 --key exampleapikey --devices 0,1,3",
     "beam 0,1,3 stratum+ssl://127.0.0.1:17000 ***"),
    (f"--algo 144_5 --pers BgoldPoW --server g --port 4040 --user {BTG} --pass x",
     f"equihash144_5 BgoldPoW all stratum+tcp://g:4040 {BTG}"),
    ("-a EQUI144_5 --pers BgoldPoW --pool g:4040 --user W",
     "equihash144_5 BgoldPoW all stratum+tcp://g:4040 W"),
    ("--par=144,5 --pers=BitcoinZ --url=W.rig1@z:2001",
     "equihash144_5 BitcoinZ all stratum+tcp://z:2001 W.rig1"),
    ("--algo 144_5 --pers auto --server m --port 2144 --user W --pass c=BTG",
     "equihash144_5 auto all stratum+tcp://m:2144 W"),
    ("--algo EQUI192_7 --pers ZcashPoW --pool y:3333 --user W --tls off",
     "equihash192_7 ZcashPoW all stratum+tcp://y:3333 W"),
    ("--url=W.rig1@z:3333 --par=192,7 --pers=ZcashPoW --telemetry=0 --nocolour",
     "equihash192_7 ZcashPoW all stratum+tcp://z:3333 W.rig1"),
    ("--algo 192_7 --pers ZERO_PoW --server z --port 2052 --user W --pass x",
     "equihash192_7 ZERO_PoW all stratum+tcp://z:2052 W"),
    (f"--algo ETCHASH --pool e:1010 --user {ETC}.rig1", f"etchash all stratum+tcp://e:1010 {ETC}.rig1"),
    ("--algo etchash --server e:1010 --user W --devices 0 2 4", "etchash 0,2,4 stratum+tcp://e:1010 W"),
    (f"-a etchash -o stratum+tcp://e:1010 -u {ETC} -p x -w rig1",
     f"etchash all stratum+tcp://e:1010 {ETC} rig1"),
    ("-a etchash -o stratum2+tcp://e:3353 -u W -p x", "etchash all stratum2+tcp://e:3353 W"),
    ("-a sha256d -o stratum+tcp://s:3333 -u account.rig1 -p x",
     "sha256d all stratum+tcp://s:3333 account.rig1"),
    ("--algo etchash --server a:1010 --user A --server b:1010 --user B",
     "etchash all stratum+tcp://a:1010 A stratum+tcp://b:1010 B"),
]


class CheckConfig(harness.Case):
    def check(self, *arguments):
        return self.run_adit("check-config", *arguments, status=0)

    def test_pasted_lines_mean_what_they_meant(self):
        for line, meaning in PASTED:
            with self.subTest(line):
                values = re.findall(r"^(?:algo|pers|devices|url|user|key|worker) = (.*)",
                                    self.check(*line.split()).stdout, re.M)
                self.assertEqual(" ".join(values), meaning)

    def test_it_connects_to_nothing_and_shows_no_password(self):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            address = f"127.0.0.1:{listener.getsockname()[1]}"
            result = self.check("-a", "scrypt", "-o", f"w:hunter2@{address}", "-o", address,
                                "-u", "w;hunter2", "--proxy", f"me:hunter2@{address}",
                                "--api", address, "--pec", "-d9")
            self.assertEqual(select.select([listener], [], [], 0)[0], [])
        self.assertNotIn("hunter2", result.stdout + result.stderr)
        self.assertIn("--pec: skipped", result.stderr)

    def test_what_it_prints_is_a_config_that_means_the_same(self):
        first = self.check(*shlex.split(
            "--coin ZER -d 0,10:0,GPU-8F6A,cpu,cpu:2 --temp-stop 80 --max-memory 3600 --max-shared-memory 64 "
            "--layout lean --state-dir /var/x --api [::1]:9 --job-timeout 0.5 --allow-redirect -v --no-color "
            f"--log-format json -u 'a #b' -o [::1]:1 --tls-fingerprint {'ab' * 32} -w '\"r\"' "
            "-o b:2 --tls-insecure --proxy p:3 --extranonce-subscribe off --pl 150 --cclk 1400,*,1500 "
            "--memory-temp-stop off")).stdout
        file = self.folder() / "adit.conf"
        file.write_text(first)
        self.assertEqual(self.check("-c", file).stdout, first)
        self.assertIn("devices = 0,0000:0a:00.0,GPU-8f6a,cpu,cpu:2\n", first)
        self.assertIn("[gpu 0]\nlock-core-clock = 1400\n\n[gpu 2]\nlock-core-clock = 1500\n", first)

    def test_a_mistake_exits_2_with_its_place(self):
        file = self.folder() / "adit.conf"
        file.write_bytes(b"\xef\xbb\xbfalgo = beam\r\ntemp_stpo = 80\r\n")
        result = self.run_adit("check-config", "-c", file, status=2)
        self.assertIn(f"{file}:2: temp_stpo: unknown key; did you mean temp-stop?", result.stderr)
        result = self.run_adit("check-config", "-a", "beam", "-o", "a:1", "-u", "w", "--tls-ca", file,
                               status=2)
        self.assertIn(f"--tls-ca {file}", result.stderr)
        self.assertEqual(result.stdout, "")

    def test_the_manuals_examples_work(self):
        page = (harness.ROOT / "docs/configuration.md").read_text()
        file = self.folder() / "adit.conf"
        file.write_text(re.search(r"```ini\n(.*?)```", page, re.S)[1])
        for line in re.findall(r"^adit check-config (.*)", page, re.M) + [f"-c {file}"]:
            self.assertIn("user = WALLET", self.check(*shlex.split(line)).stdout)

    def test_the_manuals_table_of_logins_is_true(self):
        page = (harness.ROOT / "docs/configuration.md").read_text()
        rows = re.findall(r"^\| `(-.*-o B.*)` \| (.*) \| (.*) \|", page, re.M)
        self.assertEqual(len(rows), 6)
        for line, *cells in rows:
            result = self.run_adit("check-config", "-a", "scrypt", "--port", 1, *line.split())
            pools = result.stdout.replace("# with a password", "pass = pw\n").split("[pool]")[1:]
            logins = [set(re.findall(r"^(?:user|worker|pass) = (.*)", pool, re.M)) for pool in pools]
            expected = [set(re.findall(r"`(\w+)`", cell)) for cell in cells if cell != "refused"]
            self.assertEqual(logins, expected)


class Shell(harness.Case):
    def complete(self, *words):
        script = ('. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _adit "$1" "${@: -1}" "${@: -2:1}"; '
                  'echo "${COMPREPLY[@]}"')
        command = ["bash", "-c", script, harness.ROOT / "config/adit.bash", harness.ADIT, *words]
        found = subprocess.check_output(command, env=harness.environment(), cwd=harness.ROOT, text=True)
        return found.split()

    def test_completion_follows_the_help(self):
        commands = self.complete("")
        self.assertEqual((len(commands), commands[0], commands[-1]), (13, "mine", "shallenge"))
        for command in commands:
            listed = re.findall(r"^  (?:-., |    )(--\S+)", self.run_adit(command, "--help").stdout, re.M)
            self.assertIn("--config", listed)
            self.assertEqual(self.complete(command, "--"), listed)
        self.assertEqual(self.complete("--tls-"), ["--tls-ca", "--tls-fingerprint", "--tls-insecure"])
        self.assertEqual(self.complete("bench", "-a", "et"), ["ethash", "etchash"])
        self.assertEqual(self.complete("--coin", "=", "BT"), ["BTG", "BTCZ", "BTC"])
        self.assertEqual(self.complete("-c", "config/adit.c"), ["config/adit.conf"])

    @unittest.skipUnless(shutil.which("groff"), "needs groff")
    def test_the_man_page_is_sound_roff(self):
        result = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou", harness.ROOT / "docs/adit.1"],
                                capture_output=True, text=True, check=True)
        self.assertEqual(result.stderr, "")
        self.assertIn("-o, --url URL", result.stdout)
