"""A test case with two stand-in cards that can be tuned. tests/nvml/controls.c has their files and ranges."""
import os
import unittest

from rig import RigCase, uuid

STOCK = {"power": 220000, "persistence": 0, "core-lock": 0, "memory-lock": 0, "core-offset": 0,
         "memory-offset": 0, "fan0": 0, "fan1": 0}
NOBODY = 65534
needs_root = unittest.skipUnless(os.geteuid() == 0, "needs root")


class TuningCase(RigCase):
    def setUp(self):
        super().setUp()
        self.set_gpus("good", "good")
        self.set_cool_sensors(3)
        self.config = self.home / "adit.conf"

    def control(self, number, name):
        return self.sensors / f"{uuid(number)}.{name}"

    def changes(self, number):
        """The card's settings that differ from those of a new card."""
        files = {name: self.control(number, name) for name in STOCK}
        values = {name: int(file.read_text()) for name, file in files.items() if file.exists()}
        return {name: value for name, value in values.items() if value != STOCK[name]}

    def watts(self, number):
        return (STOCK | self.changes(number))["power"] // 1000

    def tune(self, *arguments, status=0):
        return self.run_standin("tune", *arguments, status=status)
