// Plays the fuzzer's lines to a dialect and a ledger, and submits a share for every job that comes out.
#pragma once

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "stratum/dialects/dialect.h"
#include "stratum/pending.h"
#include "stratum/transport/lines.h"

static struct ledger ledger;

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
        ledger_add_job(&ledger, event->job, event->clean);
    } else if (event->kind == EVENT_CANCEL) {
        ledger_withdraw(&ledger, event->job_id);
    } else if (event->text) {
        assert(strlen(event->text) <= LINE_BYTES_MAX);
    }
}

static void on_line(void *context, const char *line, size_t size)
{
    struct talk *talk = context;
    talk_receive(talk, line, size);
    if (!ledger.current)
        return;
    struct share share = {.job = ledger.current, .spot.position = job_last_position(ledger.current)};
    job_puzzle_at(share.job, share.spot, &share.proof.puzzle);
    assert(memcmp(share.proof.puzzle.nonce, share.job->puzzle.nonce, share.job->prefix_digits / 2) == 0);
    talk->dialect->submit(talk, &share, FIRST_SHARE_REQUEST);
}

static void fuzz_dialect(const struct dialect *dialect, const char *algo, const uint8_t *bytes, size_t size)
{
    static struct stratum_settings settings = {.follows_height = true, .pools = {{.user = "wallet.rig"}}};
    settings.algo = algo_find(algo);
    struct talk *talk = talk_create(&(struct talk){.dialect = dialect,
                                                   .settings = &settings,
                                                   .pool = settings.pools,
                                                   .asks_extranonce = true,
                                                   .emit = on_event});
    dialect->open(talk);
    struct lines lines = {0};
    lines_feed(&lines, (const char *)bytes, size, on_line, talk, &(struct error){0});
    lines_free(&lines);
    ledger_withdraw(&ledger, NULL);
    talk_destroy(talk);
}

#define FUZZ_DIALECT(dialect, algo)                                                                          \
    int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)                                            \
    {                                                                                                        \
        fuzz_dialect(&(dialect), algo, bytes, size);                                                         \
        return 0;                                                                                            \
    }
