#include "tests/fuzz/dialect.h"

FUZZ_DIALECT(ergo_dialect, "autolykos2")
