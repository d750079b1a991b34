#include "stratum/demo/pool.h"

#include <stdlib.h>
#include <string.h>

#include "gpu/pow/dataset.h"
#include "tests/stratum/fixture.h"

static struct demo_pool *start(const char *algo, double work)
{
    struct error error;
    fixture_prepare(0);
    struct demo_pool *pool = demo_pool_start(&fixture.loop, algo_find(algo), work, &fixture.settings, &error);
    ck_assert_msg(pool, "%s", error.text);
    fixture_start();
    RUN_UNTIL(fixture.job);
    return pool;
}

static const char *verdict_on(const struct share *share)
{
    failover_submit(fixture.failover, share);
    RUN_UNTIL(!failover_state(fixture.failover).pending);
    return fixture.reason;
}

static void expect_advice(const struct share *bad, const char *advice)
{
    while (fixture.outcomes[OUTCOME_REJECTED] < 10)
        verdict_on(bad);
    RUN_UNTIL(strstr(fixture.notices, advice));
}

static struct share find_hash(bool good, const struct dataset *dataset)
{
    const struct algo *algo = fixture.job->puzzle.algo;
    struct share share = {.job = fixture.job, .start.position = UINT64_C(1) << 33};
    do {
        share.start.position++;
        job_puzzle_at(fixture.job, share.start, &share.proof.puzzle);
        share.proof.puzzle.dataset = dataset;
        algo->encode(&(uint32_t){0}, &share.proof);
        algo->verify(&share.proof, &share.hash);
    } while (target_is_met(&share.hash, &fixture.job->target) != good);
    return share;
}

START_TEST(hashes_are_judged)
{
    static const char *const algos[] = {"sha256d", "scrypt", "etchash", "kawpow", "autolykos2"};
    for (size_t i = 0; i < COUNT_OF(algos); i++) {
        struct demo_pool *pool = start(algos[i], 4);
        const struct algo *algo = fixture.settings.algo;
        struct dataset *dataset =
            algo->dataset ? dataset_build(algo, 0, NULL, NULL, &(struct error){0}) : NULL;
        struct share low = find_hash(false, dataset);
        ck_assert_has(verdict_on(&low), "low difficulty");
        expect_advice(&low, algo->protocol == PROTOCOL_ETHEREUM ? "mines Ethash, not Etchash: try -a ethash"
                                                                : "check --algo");
        RUN_UNTIL(is_mining("2"));
        struct share good = find_hash(true, dataset);
        ck_assert_str_eq(verdict_on(&good), "");
        ck_assert_has(verdict_on(&good), "duplicate");
        ck_assert_uint_eq(fixture.outcomes[OUTCOME_ACCEPTED], 1);
        dataset_free(dataset);
        demo_pool_close(pool);
        fixture_finish();
    }
}
END_TEST

START_TEST(made_up_solutions_meet_the_verifier)
{
    static const char *const algos[] = {"beamhash3", "beamhash1", "equihash144_5", "equihash200_9",
                                        "momentum"};
    for (size_t i = 0; i < COUNT_OF(algos); i++) {
        struct demo_pool *pool = start(algos[i], 1);
        struct share share = {.job = fixture.job};
        job_puzzle_at(fixture.job, share.start, &share.proof.puzzle);
        ck_assert_has(verdict_on(&share), "repeat: an index occurs twice");
        expect_advice(&share, fixture.settings.algo->protocol == PROTOCOL_ZCASH ? "than ZcashPoW" : "--algo");
        demo_pool_close(pool);
        fixture_finish();
    }
}
END_TEST

SUITE("stratum/demo", hashes_are_judged, made_up_solutions_meet_the_verifier)
