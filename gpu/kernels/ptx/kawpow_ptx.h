// Writes the PTX of KawPow's search for one period.
#pragma once

#include <string>

extern "C" {
#include "gpu/pow/kawpow_program.h"
}

// The kernel's name is search_kawpow. It must be launched with the same `copy_bits`.
std::string kawpow_ptx(const kawpow_program &program, unsigned copy_bits);
