#include "tests/fuzz/dialect.h"

FUZZ_DIALECT(zcash_dialect, size % 2 ? "equihash200_9" : "equihash144_5")
