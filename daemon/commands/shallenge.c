// `adit shallenge`: searches for the lowest SHA-256 of "name/nonce". Each record becomes the target of the
// next job.
#include <sodium.h>

#include "daemon/commands/commands.h"
#include "daemon/device_selection.h"
#include "daemon/status/format.h"
#include "daemon/system/log.h"
#include "daemon/workers/mining.h"
#include "daemon/workers/supervisor.h"
#include "gpu/base/bytes.h"
#include "gpu/pow/shallenge.h"

// The first target takes this many hashes on average, which skips the flood of poor records at the start.
enum { FIRST_WORK = 1 << 12 };

struct contest {
    const struct config *config;
    struct supervisor *supervisor;
    struct puzzle start;
    bool has_record;
    struct hash256 hash;
    char string[SHALLENGE_TEXT_SIZE];
};

struct totals {
    double seconds, rate;
    uint64_t hashes;
};

static struct totals totals_so_far(struct supervisor *supervisor)
{
    struct totals totals = {0};
    supervisor_refresh(supervisor);
    for (const struct device_slot *slot = supervisor->slots; slot < supervisor->slots + supervisor->count;
         slot++) {
        totals.seconds = GREATER(totals.seconds, slot->stats.seconds);
        totals.hashes += slot->stats.nonces;
        if (slot->stats.seconds > 0)
            totals.rate += (double)slot->stats.nonces / slot->stats.seconds;
    }
    return totals;
}

static void print_record(const struct contest *contest, const char *event)
{
    char hash[HEX_SIZE(sizeof contest->hash.bytes)];
    int zeros = (int)strspn(hex_encode(hash, contest->hash.bytes, sizeof contest->hash.bytes), "0");
    struct totals totals = totals_so_far(contest->supervisor);
    if (contest->config->json)
        print_json(json_pack("{s:s,s:s,s:s,s:i,s:f,s:I,s:f}", "event", event, "string", contest->string,
                             "hash", hash, "zeros", zeros, "seconds", totals.seconds, "hashes",
                             (json_int_t)totals.hashes, "rate", totals.rate));
    else
        printf("%-6s %s %s %2d zeros, %s\n", event, contest->string, hash, zeros,
               rate_text(contest->start.algo, totals.rate).text);
}

static void post_target(struct contest *contest, struct hash256 target)
{
    struct job *job = job_create(contest->start.algo);
    job->puzzle = contest->start;
    job->target = target;
    supervisor_post(contest->supervisor, job);
    job_release(job);
}

static void on_share(void *context, const struct share *share)
{
    struct contest *contest = context;
    if (contest->has_record && target_is_met(&contest->hash, &share->hash))
        return;
    contest->has_record = true;
    contest->hash = share->hash;
    shallenge_text(&share->proof.puzzle, contest->string);
    post_target(contest, share->hash);
    print_record(contest, "record");
}

static void on_tick(void *context)
{
    struct contest *contest = context;
    double limit = contest->config->seconds;
    if (ferror(stdout)) // nobody would ever see a record
        supervisor_stop(contest->supervisor, EXIT_DONE);
    if (limit && contest->has_record && totals_so_far(contest->supervisor).seconds >= limit)
        supervisor_stop(contest->supervisor, EXIT_DONE);
}

int command_shallenge(const struct config *config)
{
    const struct algo *algo = config->stratum.algo;
    struct device_list list;
    struct error error;
    int status = devices_choose(config, algo, &list, &error);
    if (status != EXIT_DONE) {
        log_error("%s", error.text);
        return status;
    }
    struct contest contest = {.config = config, .start = puzzle_blank(algo)};
    uint8_t seed[SHALLENGE_HEADER_SIZE];
    randombytes_buf(seed, sizeof seed);
    shallenge_start(&contest.start, config->name, seed);
    contest.supervisor = supervisor_start(&(struct supervisor_plan){.config = config,
                                                                    .list = &list,
                                                                    .routine = mining_routine,
                                                                    .share = on_share,
                                                                    .tick = on_tick,
                                                                    .context = &contest});
    post_target(&contest, target_from_work(FIRST_WORK));

    status = supervisor_run(contest.supervisor);
    if (contest.has_record)
        print_record(&contest, "best");
    supervisor_destroy(contest.supervisor);
    return status;
}
