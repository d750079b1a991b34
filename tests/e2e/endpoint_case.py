"""A test case with a stand-in rig whose status endpoint is on."""
import contextlib
import http.client
import json

import harness
from rig import RigCase, replace


class EndpointCase(RigCase):
    def request(self, path, method="GET", headers={}):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, path, headers=headers)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def status_when(self, condition):
        def fetch():
            with contextlib.suppress(ConnectionError):
                code, text = self.request("/status")
                return code == 200 and condition(page := json.loads(text)) and page
        return harness.wait_until(fetch, self.adit.tail)

    def start_rig(self, *arguments):
        """Card 0 is known to NVML by its UUID, and card 1, which has no fan, only by its PCI address."""
        self.set_gpus("good", "good", "small")
        self.set_sensor(0, "61 180500 40")
        replace(self.sensors / "0000:01:00.0", "72 120000 -1")
        self.port, self.easy = harness.free_port(), self.pool()
        self.adit = self.mine(self.easy, "--api", self.port, "-p", "hunter2", *arguments)
        return self.status_when(lambda page: all(
            card["shares"]["accepted"] and card["rate"] and card["celsius"] for card in page["devices"][:2]))
