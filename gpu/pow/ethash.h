// Ethash and Etchash from the cache alone. They differ only in how a height or a seed names an epoch.
#pragma once

#include "gpu/base/error.h"
#include "gpu/pow/algo.h"

enum { ETHASH_EPOCHS = 2048, ETHASH_PAGE_BYTES = 128 };

struct ethash_item {
    uint32_t words[16];
};

// It does not change once built, so any thread may read it.
struct ethash_cache {
    const struct algo *algo;
    unsigned epoch;
    uint32_t pages; // of the DAG, two items each
    uint32_t count;
    struct ethash_item items[] __attribute__((aligned(64))); // each in one line of the CPU's cache
};

uint32_t ethash_cache_items(unsigned epoch);
uint32_t ethash_dag_pages(unsigned epoch);
void ethash_seed(const struct algo *algo, unsigned epoch, uint8_t seed[32]);
bool ethash_epoch_of_seed(const struct algo *algo, const uint8_t seed[32], unsigned *epoch,
                          struct error *error);

// Takes seconds, during which it asks `cancelled`, if there is one. The caller frees the cache.
struct ethash_cache *ethash_cache_build(const struct algo *algo, unsigned epoch, bool (*cancelled)(void *),
                                        void *context, struct error *error);

struct ethash_item ethash_dag_item(const struct ethash_cache *cache, uint32_t index);
void ethash_hash(const struct puzzle *puzzle, uint8_t mix_hash[32], struct hash256 *hash);

void ethash_advance(struct puzzle *puzzle, uint64_t steps);
void ethash_encode(uint32_t *steps, struct proof *proof);
enum flaw ethash_verify(const struct proof *proof, struct hash256 *hash);
