// The kernels that the stand-in for OpenCL can run. It runs their source on the emulator's fibres.
#pragma once

#include <functional>
#include <string>
#include <vector>

struct Parameter {
    size_t bytes;
    bool is_pointer;
};

using Arguments = std::vector<std::string>; // the bytes of each

struct StandInKernel {
    const char *part_of_name;
    std::vector<Parameter> parameters;
    // Copies the arguments, and returns what each thread calls.
    std::function<std::function<void()>(const Arguments &)> bind;
    unsigned blocks_max; // a launch runs no more of its blocks than these
};

extern const std::vector<StandInKernel> stand_in_kernels;
