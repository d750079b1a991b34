#include "tests/fuzz/dialect.h"

FUZZ_DIALECT(ethproxy_dialect, "ethash")
