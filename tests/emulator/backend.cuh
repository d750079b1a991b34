// The back end that runs the kernels on the CPU. docs/testing.md describes it.
#pragma once

#include "tests/emulator/device.cuh"
#include "tests/emulator/host.cuh"
