#include "tests/fuzz/dialect.h"

FUZZ_DIALECT(bitcoin_dialect, size % 2 ? "sha256d" : "momentum")
