#include "daemon/health/result_check.h"

#include "daemon/device_list.h"
#include "daemon/system/log.h"
#include "gpu/base/bytes.h"

// A healthy card misses 40 expected results once in 10^17 times.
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

bool result_check_update(struct result_check *check, const struct device *device, const struct search *search,
                         const struct check_result *checked, double now)
{
    check->results += checked->valid + checked->invalid;
    check->invalid += checked->invalid;
    if (checked->lost && is_due(&check->next_loss_warning, now))
        log_warning("%s: lost %u results of a search that found more than it has room for",
                    device_title(device).text, checked->lost);
    if (checked->invalid && is_due(&check->next_invalid_warning, now))
        log_warning(
            "%s: %ju of %ju results were invalid and were not sent (%s); the usual cause is overclocking",
            device_title(device).text, (uintmax_t)check->invalid, (uintmax_t)check->results, checked->flaw);

    check->invalid_run = checked->valid ? 0 : check->invalid_run + checked->invalid;
    check->overdue = checked->valid || !device->is_gpu ? 0 : check->overdue + expected_results(search);
    if (check->invalid_run >= INVALID_RUN_MAX)
        log_warning("%s: %u invalid results in a row", device_title(device).text, check->invalid_run);
    else if (check->overdue >= OVERDUE_MAX)
        log_warning("%s: finishes its searches but no longer finds anything", device_title(device).text);
    else
        return true;
    check->invalid_run = 0;
    check->overdue = 0;
    return false;
}
