#include "daemon/health/result_check.h"

#include "daemon/device_selection.h"
#include "daemon/system/log.h"
#include "gpu/base/bytes.h"

// A sound card misses 40 expected results once in 10^17 times.
enum { INVALID_RUN_MAX = 8, OVERDUE_MAX = 40, WARN_EVERY_SECONDS = 60 };

// Below the mean of every algorithm that has solutions.
static const double solutions_a_nonce = 0.25;

static double expected_results(const struct search *search)
{
    bool is_hash_search = algo_is_hash_search(search->puzzle.algo);
    return search->count *
           (is_hash_search ? (load_be32(search->target.bytes) + 1.0) / 0x1p32 : solutions_a_nonce);
}

static bool is_due(double *next, double now)
{
    bool due = now >= *next;
    if (due)
        *next = now + WARN_EVERY_SECONDS;
    return due;
}

bool audit_search(struct audit *audit, const struct device *device, const struct search *search,
                  const struct yield *yield, double now)
{
    audit->results += yield->valid + yield->invalid;
    audit->invalid += yield->invalid;
    if (yield->lost && is_due(&audit->next_loss_warning, now))
        log_warning("%s: lost %u results of a search that found more than it has room for",
                    device_title(device).text, yield->lost);
    if (yield->invalid && is_due(&audit->next_invalid_warning, now))
        log_warning(
            "%s: %ju of %ju results were invalid and were not sent (%s); the usual cause is overclocking",
            device_title(device).text, (uintmax_t)audit->invalid, (uintmax_t)audit->results, yield->flaw);

    audit->invalid_run = yield->valid ? 0 : audit->invalid_run + yield->invalid;
    audit->overdue = yield->valid || !device->is_gpu ? 0 : audit->overdue + expected_results(search);
    if (audit->invalid_run >= INVALID_RUN_MAX)
        log_warning("%s: %u invalid results in a row", device_title(device).text, audit->invalid_run);
    else if (audit->overdue >= OVERDUE_MAX)
        log_warning("%s: finishes its searches but no longer finds anything", device_title(device).text);
    else
        return true;
    audit->invalid_run = 0;
    audit->overdue = 0;
    return false;
}
