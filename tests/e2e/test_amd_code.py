"""The machine code for AMD's chips, by what the compiler says of each kernel."""
import re
import unittest

import harness

CHIPS = re.findall(r"gfx\w+", (harness.BUILD / "version.h").read_text())
OBJECTS = harness.BUILD / "obj/amd/gpu/kernels"


def kernels_for(chip):
    """Yields each kernel's name and its figures. They stand in the ELF file's note, which is MessagePack
    with sorted keys: a number is a byte below 128, or 0xcc, 0xcd or 0xce and then 1, 2 or 4 bytes."""
    for source in sorted(harness.ROOT.glob("gpu/kernels/*.cu")):
        code = (OBJECTS / f"{source.name}.{chip}.elf").read_bytes()
        for kernel in re.findall(rb"(?s)\.group_segment_fixed_size.*?\.wavefront_size.", code):
            numbers = re.findall(rb"(?s)\.(\w+_(?:size|count))([\0-\x7f]|\xcc.|\xcd..|\xce....)", kernel)
            name = re.search(rb"(?s)\.symbol.*?(_Z\w+)\.kd", kernel)[1].decode()
            yield name, {key.decode(): int.from_bytes(value[1:] or value, "big") for key, value in numbers}


class MachineCode(unittest.TestCase):
    def test_no_kernel_spills_registers_on_rdna_2_and_3(self):
        chips = {"gfx1030", "gfx1100"} & set(CHIPS)
        if not chips or not OBJECTS.exists():
            self.skipTest("this build compiles no code for AMD's gfx1030 or gfx1100")
        for chip in chips:
            kernels = dict(kernels_for(chip))
            self.assertIn("search_sha256d", " ".join(kernels))
            in_slow_memory = {name: figures["private_segment_fixed_size"] for name, figures in kernels.items()
                              if figures["vgpr_spill_count"] or figures["private_segment_fixed_size"]}
            self.assertEqual(in_slow_memory, {}, f"bytes for each thread on {chip}")
