// Ethash and Etchash, hashed from the cache alone. KawPow's family has the same cache and DAG.
#pragma once

#include "gpu/pow/algo.h"
#include "gpu/pow/dataset.h"

enum { ETHASH_EPOCHS = 2048, ETHASH_PAGE_BYTES = 128 };

// How one algorithm sizes and builds its cache and DAG. Its `parameters` start with this.
struct ethash_rules {
    unsigned epoch_blocks;
    unsigned seed_steps;          // the hashes of the seed from one epoch to the next
    uint32_t parents;             // the items of the cache that go into an item of the DAG
    uint32_t first_items;         // the cache of epoch 0 has the largest prime number of items below this
    uint32_t first_pages;         // and its DAG likewise of pages
    unsigned fourfold_from_epoch; // if not 0: from this epoch on, the sizes are those of four times the epoch
    uint64_t frozen_from_height;  // if not 0: from this height on, the epoch is always `frozen_epoch`
    unsigned frozen_epoch;
};

static inline const struct ethash_rules *ethash_rules_of(const struct algo *algo)
{
    return (const struct ethash_rules *)algo->parameters;
}

struct ethash_item {
    uint32_t words[16];
};

// The content of the dataset.
struct ethash_cache {
    uint32_t pages; // of the DAG, two items each
    uint32_t parents;
    uint32_t count;
    struct ethash_item items[] __attribute__((aligned(64))); // each in one line of the CPU's cache
};

extern const struct dataset_ops ethash_dataset;

unsigned ethash_epoch_at(const struct algo *algo, uint64_t height);
uint32_t ethash_cache_items(const struct algo *algo, unsigned epoch);
uint32_t ethash_dag_pages(const struct algo *algo, unsigned epoch);

// The DAG, and the cache that it is built from.
size_t ethash_gpu_bytes(const struct puzzle *puzzle);

void ethash_seed(const struct algo *algo, unsigned epoch, uint8_t seed[32]);
bool ethash_epoch_of_seed(const struct algo *algo, const uint8_t seed[32], unsigned *epoch,
                          struct error *error);

// Computes `count` items of the DAG, from item `first` on.
void ethash_dag_items(const struct ethash_cache *cache, uint32_t first, uint32_t count,
                      struct ethash_item *items);

void ethash_hash(const struct puzzle *puzzle, uint8_t mix_hash[32], struct hash256 *hash);
