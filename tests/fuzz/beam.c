#include "tests/fuzz/dialect.h"

FUZZ_DIALECT(beam_dialect, "beamhash3")
