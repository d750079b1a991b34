"""What an operator sees of each dialect: its detection, its odd orders and bad jobs, and its secrets."""
import base64
import json
import socket
import urllib.parse

import harness
from mock_pool import Server
from pool_case import PoolCase

DIALECTS = (("sha256d", ""), ("equihash48_5", ""), ("beamhash3", ""), ("etchash", ""), ("kawpow", "kawpow"),
            ("autolykos2", "ergo"))
NO_METHOD = {"error": {"code": -3, "message": "Method not found"}}


class Scripted(Server):
    """Answers each request with the messages that `script` has for its method. A reply gets the request's id.
    An unknown method gets an error and a hang-up, as at open-ethereum-pool."""

    def __init__(self, script):
        super().__init__()
        self.script, self.methods = script, []

    def serve(self, peer):
        for request in map(json.loads, peer.makefile()):
            self.methods.append(request["method"])
            for message in self.script.get(request["method"], [NO_METHOD]):
                peer.sendall(json.dumps({"id": None if "method" in message else request["id"]} | message)
                             .encode() + b"\n")
            if request["method"] not in self.script:
                return


def stratum(subscription, job, early=False):
    notify = [{"method": "mining.notify", "params": job}]
    return Scripted({"mining.subscribe": notify * early + [{"result": subscription}],
                     "mining.authorize": [{"result": True}] + notify * (not early),
                     "mining.extranonce.subscribe": [], "mining.submit": [{"result": True}]})


def nicehash(early=False):
    return stratum([["mining.notify", "1", "EthereumStratum/1.0.0"], "ab"],
                   ["j1", "00" * 32, "5a" * 32, True], early)


class Dialects(PoolCase):
    def test_a_job_ahead_of_the_subscription_is_mined(self):
        for algo, server in (
            ("sha256d", stratum([[], "ab", 4], ["j1", "00" * 32, "", "", [], *["1d00ffff"] * 3, True], True)),
            ("etchash", nicehash(True)),
            ("kawpow", stratum([None, "ab"], ["j1", "5a" * 32, "00" * 32, "ff", True, 7], True)),
            ("autolykos2", stratum([[], "ab", 7], ["j1", 7, "5a" * 32, "", "", 2, "99", "", True], True)),
        ):
            with self.subTest(algo=algo):
                adit = self.mine("-o", self.own(server).address, algo=algo)
                adit.wait_for("job j1, difficulty")
                adit.stop()

    def test_an_equihash_share_that_is_a_block_is_logged(self):
        easiest_bits = "ffff7f20"
        server = stratum([None, "ab"], ["j1", "04000000", *["00" * 32] * 3, "00000000", easiest_bits, True],
                         early=True)
        server.script["mining.authorize"].append({"method": "mining.set_target", "params": ["7f" * 32]})
        self.mine("-o", self.own(server).address, algo="equihash48_5").wait_for("a share is also a block")

    def test_open_ethereum_pool_gets_no_request_that_it_bans_for(self):
        work = ["0x" + "5a" * 32, "0x" + "00" * 32, "0xff"]
        script = {"eth_submitLogin": [{"result": True}], "eth_getWork": [{"result": work}]}
        server = self.own(Scripted(script))
        self.mine("-o", server.address, algo="etchash").wait_for("job 5a")
        self.assertEqual(server.methods, ["eth_submitLogin", "eth_getWork"])

    def test_the_dialect_that_worked_is_remembered_across_starts(self):
        server, state = self.own(nicehash()), self.folder()
        for _ in range(2):
            adit = self.mine("-o", server.address, "--state-dir", state, algo="etchash")
            adit.wait_for("job j1")
            harness.wait_until(lambda: any(path.read_text() for path in state.glob("dialect-*")), adit.tail)
            self.assertEqual(adit.stop(), 0)
        self.assertEqual([server.methods.count(name) for name in ("eth_submitLogin", "mining.subscribe")],
                         [1, 2])

    def test_a_pool_that_names_no_personalisation_fails_alone(self):
        job = ["j1", "04000000", *["00" * 32] * 3, "00000000", "00000000", True]
        nameless, backup = self.own(stratum([None, "ab"], job)), self.own(stratum([None, "ab"], job))
        backup.script["mining.authorize"][1:] = [
            {"method": "mining.set_target", "params": ["ff"]},
            {"method": "mining.notify", "params": [*job, "144_5", "BgoldPoW"]}]
        # The stand-in's solver needs none of the gigabytes that the real one would take.
        adit = self.mine("-o", nameless.address, "-o", backup.address, algo="equihash144_5",
                         program=harness.STANDIN)
        adit.wait_for(rf"{nameless.address}: the pool names no personalisation.* give --pers or --coin")
        adit.wait_for("job j1")
        self.assertEqual(adit.stop(), 0)

    def test_a_pool_that_once_named_the_personalisation_never_ends_the_miner(self):
        job = ["j1", "04000000", *["00" * 32] * 3, "00000000", "00000000", True]
        server, state = self.own(stratum([None, "ab"], job)), self.folder()
        server.script["mining.authorize"].insert(1, {"method": "mining.set_target", "params": ["ff"]})
        job += ["144_5", "BgoldPoW"]
        command = ("-o", server.address, "--state-dir", state)
        adit = self.mine(*command, algo="equihash144_5", program=harness.STANDIN)
        adit.wait_for("job j1")
        harness.wait_until(lambda: any(path.read_text() for path in state.glob("dialect-*")), adit.tail)
        del job[-2:]
        server.sockets[-1].shutdown(socket.SHUT_RDWR)
        for miner in (adit, self.mine(*command, algo="equihash144_5", program=harness.STANDIN)):
            miner.wait_for("warning: .* names no personalisation")
            self.assertEqual(miner.stop(), 0)

    def test_a_refusal_is_stale_or_rejected_by_its_words_in_each_dialect(self):
        for algo, dialect, refusal, result in (
            ("beamhash3", "", [-32008, "Invalid Share"], "rejected"),
            ("beamhash3", "", [-32008, "Job not found"], "stale"),
            ("equihash48_5", "", [20, "stale share"], "stale"),
            ("equihash48_5", "", [21, "duplicate share"], "rejected"),
            ("autolykos2", "ergo", [-2, "Job '1' not found"], "stale"),
        ):
            with self.subTest(algo=algo, refusal=refusal):
                pool = self.pool(dialect=dialect, prefix="000000000000" * (algo == "beamhash3"))
                pool.share_refusal = refusal
                adit = self.mine("-o", pool.url, algo=algo, program=harness.STANDIN)
                self.assertEqual(adit.wait_for(rf"share (\w+), .*{refusal[1]}")[1], result)
                adit.stop()

    def test_bad_jobs_of_kawpow_are_skipped_and_the_next_is_taken(self):
        pool = self.pool(dialect="kawpow", prefix="abcd", height=7)
        adit = self.mine("-o", pool.url, algo="kawpow")
        adit.wait_for("job 1,")
        seed = pool.seed
        for fields, cause in (([seed, "ff", True], "it has no height"),
                              ([seed, "ff", True, 2**40], r"height \d+ is past"),
                              (["77" * 32, "ff", True, 7], ".*seed"),
                              ([seed, "easy", True, 7], "its target is not a number")):
            pool.links[0].notify("mining.notify", "bad", "5a" * 32, *fields)
            adit.wait_for(f"skipped a job: {cause}")
        pool.links[0].notify("mining.set_extranonce", "ab" * 8)
        adit.wait_for("skipped mining.set_extranonce: .* leaves no room")
        pool.send_job(height=8)
        adit.wait_for("job 2,")
        self.assertEqual(len(pool.logins), 1)

    def test_bad_jobs_of_ergo_are_skipped_and_the_next_is_mined(self):
        pool = self.pool(dialect="ergo", prefix="abcd")
        adit = self.mine("-o", pool.url, algo="autolykos2")
        self.wait_for_share(adit, pool)
        for height, target, cause in ((None, "9", "it has no height"), (2**31, "9", r"height \d+ is past"),
                                      (7, "easy", "its target is not a number")):
            pool.links[0].notify("mining.notify", "bad", height, "5a" * 32, "", "", 2, target, "", True)
            adit.wait_for(f"skipped a job: {cause}")
        self.wait_for_share(adit, pool, pool.send_job())
        self.assertEqual(len(pool.logins), 1)


class Secrets(PoolCase):
    SECRET = 'Hun"ter/2+é&77'
    TRACES = r"(?i)hun\W|ter\W+2|&77|%2677"

    def test_the_dump_shows_both_directions_and_no_password_in_any_dialect(self):
        for algo, dialect in DIALECTS:
            with self.subTest(algo=algo):
                pool = self.pool(dialect=dialect)
                pool.login_refusal = f"who is {self.SECRET}?"
                adit = self.mine("-o", pool.url, "-p", self.SECRET, "--protocol-dump", algo=algo,
                                 program=harness.STANDIN)
                adit.wait_for(r"the login was refused: who is \*\*\*\?")
                adit.stop()
                self.assertRegex(adit.log, r'(?s)> \{[^\n]*"\*\*\*".*< \{[^\n]*who is \*\*\*\?')
                self.assertIn(self.SECRET, [field for request in pool.requests
                                            for field in request.get("params") or request.values()])
                self.assertNotRegex(adit.log, self.TRACES)

    def test_a_job_id_loses_the_secret_in_the_log_alone(self):
        pool = self.pool()
        pool.job_prefix = f"{self.SECRET}:"
        adit = self.mine("-o", pool.url, "-p", self.SECRET, "-v")
        adit.wait_for("share accepted")
        adit.stop()
        self.assertNotRegex(adit.log, self.TRACES)
        self.assertIn("job ***:1, difficulty", adit.log)

    def test_a_quoted_login_loses_its_secret_in_every_form(self):
        encoded = base64.b64encode(self.SECRET.encode()).decode()
        forms = (self.SECRET, json.dumps(self.SECRET), urllib.parse.quote(self.SECRET), self.SECRET.upper(),
                 encoded)
        for login in (("--key", self.SECRET), ("-u", f"wallet;{self.SECRET}")):
            with self.subTest(login=login[0]):
                pool = self.pool()
                pool.login_refusal = " or ".join(forms)
                adit = self.start("-a", "beam", "-d", "cpu:1", "-o", pool.url, *login, "--protocol-dump",
                                  program=harness.STANDIN)
                adit.wait_for(r"the login was refused: \*\*\* or ")
                adit.stop()
                self.assertNotRegex(adit.log, f"{self.TRACES}|{encoded[:8]}")
