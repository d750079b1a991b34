#include "tests/fuzz/dialect.h"

FUZZ_DIALECT(nicehash_dialect, "etchash")
