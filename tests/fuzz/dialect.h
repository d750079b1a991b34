// Plays the fuzzer's lines to a dialect, and submits a share for every job that comes out.
#pragma once

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "stratum/dialects/dialect.h"
#include "stratum/pending.h"
#include "stratum/transport/lines.h"

static struct pending pending;

static void on_event(void *context, const struct event *event)
{
    (void)context;
    if (event->kind == EVENT_SEND) {
        char *line = json_dumps(event->message, JSON_COMPACT);
        assert(line && !strchr(line, '\n'));
        free(line);
    } else if (event->kind == EVENT_JOB) {
        const struct job *job = event->job;
        assert(*job->id && job_last_position(job) >= UINT8_MAX);
        pending_add_job(&pending, event->job, event->clean);
    } else if (event->kind == EVENT_CANCEL) {
        pending_withdraw(&pending, event->job_id);
    } else if (event->text) {
        assert(strlen(event->text) <= LINE_BYTES_MAX);
    }
}

static void on_line(void *context, const char *line, size_t size)
{
    struct dialect_state *state = context;
    dialect_receive(state, line, size);
    if (!pending.current)
        return;
    struct share share = {.job = pending.current, .start.position = job_last_position(pending.current)};
    job_puzzle_at(share.job, share.start, &share.proof.puzzle);
    assert(memcmp(share.proof.puzzle.nonce, share.job->puzzle.nonce, share.job->prefix_digits / 2) == 0);
    state->dialect->submit(state, &share, FIRST_SHARE_REQUEST);
}

static void fuzz_dialect(const struct dialect *dialect, const char *algo, const uint8_t *bytes, size_t size)
{
    static struct stratum_settings settings = {.follows_height = true, .pools = {{.user = "wallet.rig"}}};
    settings.algo = algo_find(algo);
    struct dialect_state *state = dialect_state_create(&(struct dialect_state){.dialect = dialect,
                                                                               .settings = &settings,
                                                                               .pool = settings.pools,
                                                                               .asks_extranonce = true,
                                                                               .emit = on_event});
    dialect->open(state);
    struct lines lines = {0};
    lines_feed(&lines, (const char *)bytes, size, on_line, state, &(struct error){0});
    lines_free(&lines);
    pending_withdraw(&pending, NULL);
    dialect_state_destroy(state);
}

#define FUZZ_DIALECT(dialect, algo)                                                                          \
    int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)                                            \
    {                                                                                                        \
        fuzz_dialect(&(dialect), algo, bytes, size);                                                         \
        return 0;                                                                                            \
    }
