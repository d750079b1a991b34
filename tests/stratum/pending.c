#include "stratum/pending.h"

#include <stdio.h>

#include "tests/suite.h"

static struct pending pending;
static struct job *made[2 * LIVE_JOBS_MAX];
static size_t made_count;

static struct job *add(unsigned id, uint8_t header, double work, bool clean)
{
    struct job *job = made[made_count++] = job_create(algo_find("beamhash3"));
    snprintf(job->id, sizeof job->id, "%u", id);
    job->puzzle.header[0] = header;
    job->target = target_from_work(work);
    pending_add_job(&pending, job, clean);
    return job;
}

static bool is_live(const struct job *job)
{
    ck_assert(pending_has_job(&pending, job) != atomic_load(&job->withdrawn));
    return pending_has_job(&pending, job);
}

START_TEST(clean_jobs_cancels_and_age_withdraw)
{
    struct job *first = add(1, 1, 2, false), *second = add(2, 2, 2, false);
    ck_assert(is_live(first));
    pending_withdraw(&pending, "2");
    ck_assert(is_live(first) && !is_live(second) && !pending.current);
    struct job *third = add(3, 3, 2, true);
    ck_assert(!is_live(first));
    for (unsigned id = 100; id < 100 + LIVE_JOBS_MAX; id++) {
        ck_assert(is_live(third));
        add(id, 4, 2, false);
    }
    ck_assert(!is_live(third));
    pending_withdraw(&pending, NULL);
    for (size_t i = 0; i < made_count; i++)
        ck_assert_uint_eq(atomic_load(&made[i]->references), 1);
}
END_TEST

START_TEST(an_id_that_comes_again_keeps_its_shares_only_for_the_same_work)
{
    struct job *first = add(1, 1, 2, true);
    add(1, 1, 2, true);
    ck_assert_ptr_eq(pending.current, first);
    struct job *harder = add(1, 1, 8, true);
    ck_assert(pending.current == harder && is_live(first));
    struct job *other = add(1, 9, 8, false);
    ck_assert(pending.current == other && !is_live(first) && !is_live(harder));
}
END_TEST

START_TEST(answers_by_job_are_matched_first_in_first_out)
{
    struct job *jobs[] = {add(0, 0, 2, false), add(1, 1, 2, false)};
    for (unsigned i = 0; i <= PENDING_SHARES_MAX; i++)
        ck_assert(pending_add_share(&pending, &(struct share){.job = jobs[i % 2], .worker = i}, 10 + i, 0) ==
                  (i < PENDING_SHARES_MAX));
    struct pending_share taken;
    ck_assert(pending_take_share(&pending, "1", 0, &taken) && taken.worker == 1);
    ck_assert(pending_take_share(&pending, NULL, 13, &taken) && taken.worker == 3);
    ck_assert(pending_take_share(&pending, "1", 0, &taken) && taken.worker == 5);
    ck_assert(!pending_take_share(&pending, NULL, 13, &taken) &&
              !pending_take_share(&pending, "2", 0, &taken));
}
END_TEST

SUITE("stratum/pending", clean_jobs_cancels_and_age_withdraw,
      an_id_that_comes_again_keeps_its_shares_only_for_the_same_work,
      answers_by_job_are_matched_first_in_first_out)
