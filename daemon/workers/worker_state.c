#include "daemon/workers/worker_state.h"

const char *worker_state_name(enum worker_state state)
{
    static const char *const names[WORKER_STATES] = {
        [WORKER_STARTING] = "starting", [WORKER_WAITING] = "waiting", [WORKER_PREPARING] = "preparing",
        [WORKER_MINING] = "mining",     [WORKER_HOT] = "hot",         [WORKER_BENCHED] = "benched",
        [WORKER_UNUSABLE] = "unusable", [WORKER_LOST] = "lost",
    };
    return names[state];
}
