// Ethash's sizes, seeds, caches, DAG items and hashes against outside vectors.
#include <stdlib.h>

#include "gpu/base/bytes.h"
#include "gpu/pow/ethash.h"
#include "gpu/pow/keccak.h"
#include "tests/vectors/vectors.h"

// Each takes seconds to build, so they are kept until the process ends.
static const struct dataset *dataset_of(const json_t *entry)
{
    static struct dataset *built[2][ETHASH_EPOCHS];
    const struct algo *algo = algo_find(text_at(entry, "algo"));
    unsigned epoch = (unsigned)number_at(entry, "epoch");
    struct dataset **cache = &built[algo == algo_find("etchash")][epoch];
    struct error error;
    if (!*cache)
        *cache = must(dataset_build(algo, epoch, NULL, NULL, &error));
    return *cache;
}

static void check_keccak(const json_t *entry)
{
    uint8_t message[128], digest[64];
    size_t size, digest_size = (size_t)number_at(entry, "bits") / 8;
    ck_assert(hex_decode(text_at(entry, "input"), message, sizeof message, &size));
    keccak(digest, digest_size, message, size);
    ck_assert_str_eq(hex_of(digest, digest_size), text_at(entry, "digest"));
}

static void check_epoch(const json_t *entry)
{
    const struct algo *algo = algo_find(text_at(entry, "algo"));
    unsigned epoch = (unsigned)number_at(entry, "epoch"), found;
    uint8_t seed[32];
    struct error error;
    ethash_seed(algo, epoch, seed);
    ck_assert_str_eq(hex_of(seed, sizeof seed), text_at(entry, "seed"));
    ck_assert(ethash_epoch_of_seed(algo, seed, &found, &error));
    ck_assert_uint_eq(found, epoch);
    ck_assert_double_eq(64.0 * ethash_cache_items(algo, epoch), number_at(entry, "cache_bytes"));
    ck_assert_double_eq(128.0 * ethash_dag_pages(algo, epoch), number_at(entry, "dataset_bytes"));
}

// The hash of a whole cache is left out: adit's Keccak takes one block. Each item depends on the one before.
static void check_cache(const json_t *entry)
{
    const struct ethash_cache *cache = dataset_of(entry)->content;
    ck_assert_str_eq(hex_of(&cache->items[0], 64), text_at(entry, "first_item"));
    ck_assert_str_eq(hex_of(&cache->items[cache->count - 1], 64), text_at(entry, "last_item"));
}

static void check_item(const json_t *entry)
{
    struct ethash_item item;
    ethash_dag_items(dataset_of(entry)->content, (uint32_t)number_at(entry, "index"), 1, &item);
    ck_assert_str_eq(hex_of(&item, sizeof item), text_at(entry, "item"));
}

static void check_hash(const json_t *entry)
{
    struct proof proof;
    struct hash256 hash;
    ck_assert(proof_from_vector(&proof, entry));
    proof.puzzle.dataset = dataset_of(entry);
    bool valid = proof.puzzle.algo->verify(&proof, &hash) == FLAW_NONE &&
                 strcmp(hex_of(&hash, sizeof hash), text_at(entry, "hash")) == 0;
    ck_assert_msg(valid == flag_at(entry, "valid"), "%s", text_at(entry, "source"));
}

VECTOR_TEST(keccak_digests, "ethash", "keccak", check_keccak)
VECTOR_TEST(epochs, "ethash", "epochs", check_epoch)

START_TEST(caches_items_and_hashes)
{
    for_each_vector("ethash", "caches", check_cache);
    for_each_vector("ethash", "dataset_items", check_item);
    for_each_vector("ethash", "vectors", check_hash);
}
END_TEST

SUITE("ethash", keccak_digests, epochs, caches_items_and_hashes)
