"""`adit status`, for one miner and for a farm."""
import contextlib
import http.server
import json
import os
import re
import signal
import socket
import threading

import harness
from endpoint_case import EndpointCase


class OneMiner(harness.Case):
    def ask(self, *pieces, status):
        """Runs `adit status` against a server that sends these pieces and then waits for it to leave."""
        def serve():
            peer, _ = listener.accept()
            with peer, contextlib.suppress(OSError):
                peer.recv(4096)
                for piece in pieces:
                    peer.sendall(piece)
                peer.recv(1)
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        threading.Thread(target=serve, daemon=True).start()
        return self.run_adit("status", "--api", listener.getsockname()[1], "--connect-timeout",
                             60 if pieces else 0.1, status=status)

    def test_without_a_miner_it_names_the_address_and_the_cure(self):
        port = harness.free_port()
        self.assertRegex(self.run_adit("status", "--api", port, status=1).stderr,
                         f"no status from 127.0.0.1:{port}: Connection refused; .*--api")

    def test_another_program_at_the_port_is_an_error(self):
        head = b"HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n"
        for pieces in ([], [b"SSH-2.0\r\n"], [head, b"[1]"], [head, b"[" + b"1," * 600000]):
            self.assertIn("no status from", self.ask(*pieces, status=1).stderr)

    def test_a_pages_text_cannot_steer_the_terminal(self):
        page = {"version": "\x1b[2J", "uptime_seconds": 1e300, "devices": [{"name": "a\nb"}, 7] * 2000}
        table = self.ask(b"HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n",
                         json.dumps(page).encode(), status=0).stdout
        self.assertNotIn("\x1b", table)
        self.assertEqual(table.count("a?b\n"), 2000)


class Farm(harness.Case):
    def rig(self, name, algo="ethash", unit="H/s", rate=6e7, cards=({}, {}), before_answer=lambda: None):
        """Returns the address of a server that answers as a miner would."""
        card = {"state": "mining", "rate": rate / len(cards), "watts": 100, "celsius": 60}
        devices = [card | {"label": f"gpu{number}"} | own for number, own in enumerate(cards)]
        page = {"rig": name, "algo": algo, "unit": unit, "rate": rate, "healthy": True, "devices": devices,
                "watts": sum(device["watts"] or 0 for device in devices), "uptime_seconds": 7200,
                "shares": {"accepted": 100, "rejected": 1, "stale": 2}}

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                before_answer()
                self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n"
                                 + json.dumps(page).encode())
        server = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        self.addCleanup(server.shutdown)
        return f"127.0.0.1:{server.server_port}"

    def test_each_rig_has_a_row_and_each_algorithm_a_total(self):
        first = self.rig("gård", cards=({"celsius": 81, "throttled": True}, {"watts": None}))
        second = self.rig("b", "equihash144_5", "sol/s", 1500, ({}, {"state": "lost", "rate": 0}))
        third, dead = self.rig("c"), f"127.0.0.1:{harness.free_port()}"
        output = self.run_adit("status", first, dead, second, third, first, status=1).stdout
        self.assertEqual([re.split("  +", line) for line in output.splitlines()[1:]], [
            ["gård", first, "ethash", "2/2", "60.00 MH/s", "81 C", ">100 W", "100", "3", "2 h 00 min",
             "mining; gpu0 throttled"],
            ["-", dead, "DEAD: Connection refused"],
            ["b", second, "equihash144_5", "1/2", "1500.0 sol/s", "60 C", "200 W", "100", "3", "2 h 00 min",
             "mining; gpu1 lost"],
            ["c", third, "ethash", "2/2", "60.00 MH/s", "60 C", "200 W", "100", "3", "2 h 00 min", "mining"],
            ["total", "2 rigs", "ethash", "4/4", "120.0 MH/s", "81 C", ">300 W", "200", "6"],
            ["total", "1 rig", "equihash144_5", "1/2", "1500.0 sol/s", "60 C", "200 W", "100", "3"],
            [""], ["Rigs that answer: 3 of 4. Cards that mine: 5 of 6. Power: over 500 W."]])
        self.assertEqual(len({line.index("127.") for line in output.splitlines()[1:5]}), 1)

        rigs = json.loads(self.run_adit("status", "--json", third, dead, status=1).stdout)["rigs"]
        self.assertEqual((rigs[0]["address"], rigs[0]["error"], rigs[0]["status"]["rig"]), (third, None, "c"))
        self.assertEqual(rigs[1], {"address": dead, "error": "Connection refused", "status": None})

    def test_the_rigs_are_asked_at_once(self):
        everyone_is_asked = threading.Barrier(12, timeout=harness.PATIENCE)
        rigs = [self.rig(f"rig{number}", before_answer=everyone_is_asked.wait) for number in range(12)]
        self.assertIn("12 of 12", self.run_adit("status", "--connect-timeout", 60, *rigs, status=0).stdout)

    def test_a_watch_does_not_wait_for_a_mute_rig(self):
        mute = self.enterContext(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        watch = self.start("status", "--watch", "--connect-timeout", 600, self.rig("a"), f"127.0.0.1:{mute}")
        watch.wait_for(r"^a .* 60.00 MH/s")
        watch.wait_for(f":{mute} +no answer yet")
        self.assertEqual(watch.stop(signal.SIGINT), -signal.SIGINT)

    def test_a_watch_ends_when_nobody_reads_it(self):
        reader, writer = os.pipe()
        os.close(reader)
        watch = self.start("status", "--watch", self.rig("a"), stdout=writer)
        os.close(writer)
        self.assertEqual(watch.wait(), 1)


class RealMiners(EndpointCase):
    def test_a_watch_sees_a_miner_die(self):
        self.start_rig("-w", "north")
        port, pool = harness.free_port(), self.pool()
        other = self.mine(pool, "--api", port, "-d", "cpu:1", "-w", "south", algo="sha256d")
        other.wait_for("the status page is at")
        watch = self.start("status", "--watch", f"localhost:{self.port}", f"127.0.0.1:{port}")
        watch.wait_for(r"^north .* equihash48_5 +2/3 .* sol/s +72 C +300 W .* mining; gpu2 unusable$")
        watch.wait_for(r"^south .* sha256d ")
        other.stop()
        watch.wait_for(f":{port} +DEAD: Connection refused")
