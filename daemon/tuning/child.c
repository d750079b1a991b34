#include "daemon/tuning/child.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "daemon/system/exit_status.h"
#include "daemon/tuning/plan.h"

enum { RESET_SECONDS = 60 };

bool tuning_child_is_asked(int argc, char *const argv[])
{
    const char *const expected[] = {TUNING_CHILD_ARGUMENTS};
    return argc == 3 && strcmp(argv[1], expected[0]) == 0 && strcmp(argv[2], expected[1]) == 0;
}

int tuning_child_main(void)
{
    struct ucred miner;
    if (getsockopt(STDIN_FILENO, SOL_SOCKET, SO_PEERCRED, &miner, &(socklen_t){sizeof miner}) != 0 ||
        miner.uid != geteuid()) {
        fputs("error: only a miner starts `adit tune follow`; use apply or reset\n", stderr);
        return EXIT_USAGE;
    }
    // In a session of its own, it outlives a signal to the miner's process group.
    setsid();
    struct tuning_plan *plan = must(malloc(sizeof *plan));
    while (recv(STDIN_FILENO, plan, sizeof *plan, 0) == (ssize_t)sizeof *plan && plan->count <= DEVICES_MAX) {
        tuning_plan_run(plan);
        send(STDIN_FILENO, plan, sizeof *plan, MSG_NOSIGNAL);
    }

    plan->count = 0;
    plan->seconds = RESET_SECONDS;
    tuning_plan_add_resets(plan, &(struct tuning_owner){.miner = miner.pid});
    tuning_plan_run(plan);
    int status = EXIT_DONE;
    for (const struct tuning_step *step = plan->steps; step < plan->steps + plan->count; step++)
        if (*step->failure) {
            fprintf(stderr, "error: %s: %s\n", device_title(&step->card).text, step->failure);
            status = EXIT_FAILED;
        }
    free(plan);
    return status;
}
