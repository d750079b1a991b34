"""Heat limits and layouts, by default and for single cards."""
import unittest

import harness
from endpoint_case import EndpointCase

NVML = harness.BUILD / "nvml/libnvidia-ml.so.1"
needs_nvml_header = unittest.skipUnless(NVML.exists() and b"nvmlDeviceGetFieldValues" in NVML.read_bytes(),
                                        "needs a build with NVIDIA's nvml.h")


class ByCard(EndpointCase):
    def start_cards(self, readings, config=""):
        self.set_gpus(*["good"] * len(readings))
        for number, reading in enumerate(readings):
            self.set_sensor(number, reading)
        (self.home / "adit.conf").write_text(config)
        self.port = harness.free_port()
        self.adit = self.mine(self.pool(), "--api", self.port, "-c", self.home / "adit.conf")

    def expect(self, field, *values):
        self.status_when(lambda page: tuple(card[field] for card in page["devices"]) == values)

    def test_each_card_has_its_own_limit_and_layout(self):
        self.start_cards(["89 100000 40", "90 100000 40", "104 100000 40", "75 100000 40"],
                         "layout = wide\n[gpu 2]\ntemp-stop = off\nlayout = lean\n"
                         "[gpu 0000:03:00.0]\ntemp-stop = 75\ntemp-start = 50\n")
        self.adit.wait_for("gpu1 .* paused at 90 C until it has cooled to 80 C")
        self.adit.wait_for("gpu3 .* paused at 75 C until it has cooled to 50 C")
        self.expect("celsius", 89, 90, 104, 75)
        self.expect("state", "mining", "hot", "mining", "hot")
        for number in (1, 3):
            self.set_sensor(number, "50 100000 40")
        self.expect("layout", "wide", "wide", "lean", "wide")
        self.expect("state", *["mining"] * 4)

    def test_without_a_sensor_the_default_limit_warns_once_and_the_card_mines(self):
        self.start_cards(["-1 100000 40"])
        self.adit.wait_for("warning: gpu0 .* no temperature, so it cannot be paused at 90 C")
        self.set_sensor(0, "-1 110000 40")
        self.expect("watts", 110)
        self.wait_for_more(self.adit, "share accepted")
        self.expect("temperature_limit_unenforced", False)
        self.assertEqual(len(self.adit.matches("no temperature|ENFORCED")), 1)

    @needs_nvml_header
    def test_hot_memory_pauses_a_card_whose_core_is_cool(self):
        self.start_cards(["60 100000 40 memory_celsius=105"] * 2, "[gpu 1]\nmemory-temp-stop = 110\n")
        self.expect("state", "hot", "mining")
        self.adit.wait_for("gpu0 .* paused with its memory at 105 C until that has cooled to 95 C")
        self.set_sensor(0, "60 100000 40 memory_celsius=95")
        self.expect("state", "mining", "mining")
