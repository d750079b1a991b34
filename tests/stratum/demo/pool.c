#include "stratum/demo/pool.h"

#include <stdlib.h>
#include <string.h>

#include "gpu/pow/dataset.h"
#include "tests/stratum/stage.h"

static struct demo_pool *start(const char *algo, double work)
{
    struct error error;
    stage_prepare(0);
    struct demo_pool *pool = demo_pool_start(&stage.loop, algo_find(algo), work, &stage.settings, &error);
    ck_assert_msg(pool, "%s", error.text);
    stage_start();
    RUN_UNTIL(stage.job);
    return pool;
}

static const char *verdict_on(const struct share *share)
{
    client_submit(stage.client, share);
    RUN_UNTIL(!client_state(stage.client).pending);
    return stage.reason;
}

static void expect_advice(const struct share *bad, const char *advice)
{
    while (stage.outcomes[OUTCOME_REJECTED] < 10)
        verdict_on(bad);
    RUN_UNTIL(strstr(stage.notices, advice));
}

static struct share find_hash(bool good, const struct dataset *dataset)
{
    const struct algo *algo = stage.job->puzzle.algo;
    struct share share = {.job = stage.job, .spot.position = UINT64_C(1) << 33};
    do {
        share.spot.position++;
        job_puzzle_at(stage.job, share.spot, &share.proof.puzzle);
        share.proof.puzzle.dataset = dataset;
        algo->encode(&(uint32_t){0}, &share.proof);
        algo->verify(&share.proof, &share.hash);
    } while (target_is_met(&share.hash, &stage.job->target) != good);
    return share;
}

START_TEST(hashes_are_judged)
{
    static const char *const algos[] = {"sha256d", "scrypt", "etchash"};
    for (size_t i = 0; i < COUNT_OF(algos); i++) {
        struct demo_pool *pool = start(algos[i], 4);
        const struct algo *algo = stage.settings.algo;
        struct dataset *dataset =
            algo->dataset ? dataset_build(algo, 0, NULL, NULL, &(struct error){0}) : NULL;
        struct share good = find_hash(true, dataset), low = find_hash(false, dataset);
        ck_assert_str_eq(verdict_on(&good), "");
        ck_assert_has(verdict_on(&good), "duplicate");
        ck_assert_has(verdict_on(&low), "low difficulty");
        ck_assert_uint_eq(stage.outcomes[OUTCOME_ACCEPTED], 1);
        expect_advice(&low, algo->dataset ? "mines Ethash, not Etchash: try -a ethash" : "check --algo");
        dataset_free(dataset);
        demo_pool_close(pool);
        stage_finish();
    }
}
END_TEST

START_TEST(made_up_solutions_meet_the_verifier)
{
    static const char *const algos[] = {"beamhash3", "beamhash1", "equihash144_5", "equihash200_9",
                                        "momentum"};
    for (size_t i = 0; i < COUNT_OF(algos); i++) {
        struct demo_pool *pool = start(algos[i], 1);
        struct share share = {.job = stage.job};
        job_puzzle_at(stage.job, share.spot, &share.proof.puzzle);
        ck_assert_has(verdict_on(&share), "repeat: an index occurs twice");
        expect_advice(&share, stage.settings.algo->protocol == PROTOCOL_ZCASH ? "than ZcashPoW" : "--algo");
        demo_pool_close(pool);
        stage_finish();
    }
}
END_TEST

SUITE("stratum/demo", hashes_are_judged, made_up_solutions_meet_the_verifier)
