"""The AMD back end's host code, on a stand-in for OpenCL (tests/opencl/) and a made-up /sys and /dev.

The program is adit-emulated, so every rig here also has one NVIDIA card, gpu0.
"""
import json
import re
import unittest
import urllib.request

import harness
from rig import RigCase

EMULATED = harness.BUILD / "adit-emulated"
CHIPS = re.findall(r"gfx\w+", (harness.BUILD / "version.h").read_text())
NAVI_31, POLARIS_10 = 0x744c, 0x67df


class AmdCase(RigCase):
    def setUp(self):
        super().setUp()
        self.root = self.folder()
        self.nodes = 0
        self.env |= {"ADIT_SYSTEM_ROOT": self.root, "ADIT_OPENCL_CARDS": "",
                     "LD_LIBRARY_PATH": f"{harness.BUILD / 'opencl'}:{harness.BUILD / 'nvml'}"}
        self.write("dev/kfd", "")
        self.add_node("simd_count 0")  # the CPU's
        self.write("sys/bus/pci/devices/0000:00:1f.3/uevent", "DRIVER=snd_hda_intel\nPCI_ID=1002:AB30")

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(f"{text}\n")

    def add_node(self, properties):
        self.write(f"sys/class/kfd/kfd/topology/nodes/{self.nodes}/properties", properties)
        self.nodes += 1

    def set_hwmon(self, bus, **files):
        for name, text in files.items():
            self.write(f"sys/bus/pci/devices/0000:{bus:02x}:00.0/hwmon/hwmon3/{name}", text)

    def add_card(self, bus, chip="gfx1100", device=NAVI_31, unique_id=0, computes=True):
        """With no `chip`, OpenCL does not list the card."""
        folder = f"sys/bus/pci/devices/0000:{bus:02x}:00.0"
        self.write(f"{folder}/uevent", f"DRIVER=amdgpu\nPCI_ID=1002:{device:04X}")
        self.write(f"{folder}/device", hex(device))
        self.set_hwmon(bus, temp1_input=50000)
        if computes:
            self.write(f"dev/dri/renderD{128 + bus}", "")
            self.add_node(f"simd_count 192\nlocation_id {bus << 8}\ndomain 0\ndrm_render_minor {128 + bus}\n"
                          f"unique_id {unique_id}")
        if chip:
            self.env["ADIT_OPENCL_CARDS"] += f" {bus:02x}={chip}"

    def command(self, *arguments, status=0):
        result = self.run_adit(*arguments, program=EMULATED, env=self.env, status=status)
        return result.stdout + result.stderr

    def devices(self):
        result = self.run_adit("devices", "--json", "--state-dir", self.state, program=EMULATED, env=self.env)
        return [device for device in json.loads(result.stdout)["devices"] if device["device"] != "cpu"]

    def mine_sha256d(self, *arguments):
        self.mock = self.pool(work=2048)
        return self.start("-a", "sha256d", "-o", self.mock.url, "-u", "wallet", "--state-dir", self.state,
                          "--report-every", 0.2, *arguments, program=EMULATED, env=self.env)

    def assert_refused(self, pattern):
        """The card at 0a gets one line, and gpu0 is still listed."""
        output = self.command("devices", "--state-dir", self.state)
        lines = [line for line in output.splitlines() if "0000:0a:00.0" in line]
        self.assertEqual(len(lines), 1, output)
        self.assertRegex(lines[0], f"gpu1 .*{pattern}")
        self.assertRegex(output, "(?m)^gpu0 .*Emulated GPU")


class EveryBuild(AmdCase):
    def test_polaris_is_named_and_the_other_cards_mine(self):
        self.add_card(0x0a, chip=None, device=POLARIS_10)
        self.assert_refused("found a Polaris card .* needs Vega or newer: leave this card out")
        adit = self.mine_sha256d()
        adit.wait_for("gpu0: share accepted")
        self.assertEqual(len(adit.matches("gpu1 .* is unusable: found a Polaris card")), 1, adit.log)

    def test_an_integrated_gpu_that_cannot_be_used_troubles_nobody(self):
        self.add_card(0x0a, chip=None)
        self.set_hwmon(0x0a, in1_label="vddnb")
        adit = self.mine_sha256d()
        adit.wait_for("gpu0: share accepted")
        self.assertNotIn("gpu1", adit.log)

    @unittest.skipIf(CHIPS, "AMD is built in")
    def test_a_build_without_amd_says_how_to_get_one(self):
        self.add_card(0x0a)
        self.assert_refused("found a build without code for AMD cards.*install clang-19.*AMD=1")


@unittest.skipUnless("gfx1100" in CHIPS, "this build has no code for AMD's gfx1100")
class WithAmd(AmdCase):
    def test_the_version_lists_the_chips(self):
        self.assertRegex(self.command("--version"), "AMD chips: .*gfx1100")

    def test_amds_cards_follow_nvidias_in_pci_order(self):
        self.add_card(0x83, "gfx1100:xnack-", unique_id=0xabc)
        self.add_card(0x0a, unique_id=7)
        self.add_card(0x0b, unique_id=7)
        cards = self.devices()
        self.assertEqual([(card["device"], card["pci"], card["chip"], card["uuid"]) for card in cards],
                         [("gpu0", "0000:00:00.0", "emulated", "GPU-emulated"),
                          ("gpu1", "0000:0a:00.0", "gfx1100", "PCI-0000:0a:00.0"),
                          ("gpu2", "0000:0b:00.0", "gfx1100", "PCI-0000:0b:00.0"),
                          ("gpu3", "0000:83:00.0", "gfx1100", "GPU-0000000000000abc")])

    def test_a_card_behind_many_polaris_cards_is_found(self):
        for bus in range(1, 11):
            self.add_card(bus, chip=None, device=POLARIS_10)
        self.add_card(0x20)
        self.assertEqual([card["device"] for card in self.devices()], ["gpu0", "gpu11"])

    def test_one_miner_drives_both_vendors_and_reads_hwmon(self):
        self.add_card(0x0a)
        self.add_card(0x0b)
        self.set_hwmon(0x0a, temp2_input=71000, temp3_input=88000, power1_average=140000000, pwm1=102)
        self.set_hwmon(0x0b, in1_label="vddnb")
        port = harness.free_port()
        adit = self.mine_sha256d("--api", f"127.0.0.1:{port}")
        for label in ("gpu0", "gpu1"):
            adit.wait_for(f"{label}: share accepted", count=2)
        adit.wait_for("gpu1: .*50 C.*fan 40%, 140 W")
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/status") as reply:
            _, radeon = json.load(reply)["devices"]
        self.assertEqual((radeon["junction_celsius"], radeon["memory_celsius"]), (71, 88))
        self.assertEqual(adit.stop(), 0)
        self.assertEqual(self.mock.faults, [])

    def test_an_integrated_gpu_passes_its_selftest_when_named(self):
        self.add_card(0x0a)
        self.set_hwmon(0x0a, in1_label="vddnb")
        self.assertRegex(self.command("selftest", "-d", 1, "-a", "sha256d"), "gpu1 +sha256d .* ok")

    def test_a_card_is_restarted_after_each_kind_of_failure_while_the_other_mines(self):
        self.add_card(0x0a)
        for trouble, cause in (("fault", "OpenCL error -5"), ("abort", "Abort"), ("hang", "")):
            with self.subTest(trouble):
                self.state = self.folder()
                self.env["ADIT_OPENCL_TROUBLE"] = trouble
                adit = self.mine_sha256d("-d", "0,1", *(("--gpu-timeout", 5) if trouble == "hang" else ()))
                adit.wait_for(f"error: gpu1 .*{cause}")
                self.wait_for_more(adit, "gpu0: share accepted")
                adit.wait_for("gpu1: ready for", count=2)
                self.assertNotIn("nvidia-smi", "".join(found.string for found in adit.matches("gpu1")))
                self.assertEqual(adit.stop(), 0)

    def test_a_card_that_computes_wrongly_sends_no_share(self):
        self.add_card(0x0a)
        self.env["ADIT_OPENCL_TROUBLE"] = "wrong"
        adit = self.mine_sha256d()
        adit.wait_for("gpu1 .*known-answer test")
        self.wait_for_more(adit, "gpu0: share accepted")
        self.assertNotIn("gpu1: share", adit.log)

    def dagsim(self, *arguments, status=0):
        return self.command("dagsim", "-d", 1, "--from", 4, "--to", 4, *arguments, status=status)

    def test_dagsim_runs_on_a_whole_dag_and_on_chunks(self):
        self.add_card(0x0a)
        for arguments in ((), ("--chunk", 2)):
            self.assertTrue(re.search("^ +4 .*#", self.dagsim(*arguments), re.M))

    def test_a_buffer_past_the_cards_limit(self):
        self.add_card(0x0a)
        self.env["ADIT_OPENCL_BUFFER_MIB"] = 3
        self.assertIn("found a limit of 3 MiB for one buffer on this card; 4 MiB are needed: unset GPU_",
                      self.dagsim(status=3))

    def test_no_opencl_library(self):
        self.add_card(0x0a)
        self.write("lib/libOpenCL.so.1", "")  # in front of this machine's own, if it has one
        self.env["LD_LIBRARY_PATH"] = self.root / "lib"
        self.assert_refused("found no usable OpenCL library .*libOpenCL.so.1.*install ROCm's OpenCL")

    def test_no_platform_of_amds(self):
        self.add_card(0x0a)
        self.env["ADIT_OPENCL_TROUBLE"] = "no-platform"
        self.assert_refused("found no OpenCL platform of AMD's.*install rocm-opencl-runtime")

    def test_no_access_to_the_device_files(self):
        self.add_card(0x0a, chip=None)
        for name in ("/dev/dri/renderD138", "/dev/kfd"):
            (self.root / name[1:]).unlink()
            self.assert_refused(f"found no access to {name} .*pass the file to the container")
        (self.root / "dev/kfd").symlink_to("kfd")  # an error of another kind, which root gets too
        self.assert_refused("found no access to /dev/kfd .*groups render and video")

    def test_a_card_that_the_compute_driver_has_not_taken(self):
        self.add_card(0x0a, chip=None, computes=False)
        self.assert_refused("compute driver has not taken this card.*PCIe atomics")

    def test_a_card_that_opencl_does_not_know(self):
        self.add_card(0x0a, chip=None)
        self.assert_refused("found AMD's OpenCL, but not this card in it.*newer rocm-opencl-runtime")

    def test_a_chip_that_the_build_lacks(self):
        self.add_card(0x0a, "gfx90a:sramecc+:xnack-")
        self.assert_refused("found the chip gfx90a; this build has code for .*gfx1100.*AMD_CHIPS=gfx90a")

    def test_an_opencl_that_refuses_the_code(self):
        self.add_card(0x0a)
        self.env["ADIT_OPENCL_TROUBLE"] = "refuses-code"
        self.assertRegex(self.command("selftest", "-d", 1, "-a", "sha256d", status=1),
                         "refuses the code for gfx1100 .*: unsupported code object version.; ROCm 5")
