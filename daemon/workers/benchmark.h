// The routine of a worker that is measured, for `bench`. It warms a GPU up, searches the one job until the
// time or the nonces are spent, and ends. A fault or a pause for heat would spoil the figure, so either ends
// it too, in the state that says so.
#pragma once

#include "daemon/workers/worker_data.h"

worker_routine benchmark_routine;
