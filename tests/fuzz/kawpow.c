#include "tests/fuzz/dialect.h"

FUZZ_DIALECT(kawpow_dialect, "kawpow")
