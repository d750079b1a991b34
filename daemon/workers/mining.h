// The routine of a worker that mines, for `mine`, `demo` and `shallenge`. It follows the current job until it
// is stopped, tests a GPU before trusting it, and comes back from faults.
#pragma once

#include "daemon/workers/worker_data.h"

worker_routine mining_routine;
