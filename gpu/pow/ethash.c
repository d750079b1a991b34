#include "gpu/pow/ethash.h"

#include <stdlib.h>

#include "gpu/base/bytes.h"
#include "gpu/base/huge_pages.h"
#include "gpu/pow/keccak.h"

enum {
    BLOCKS_PER_SEED = 30000,
    CACHE_PASSES = 3,
    PARENTS = 256,
    ACCESSES = 64,
    ITEMS_BETWEEN_CHECKS = 1 << 14,
};

static uint32_t prime_below(uint32_t even_limit)
{
    uint32_t candidate = even_limit - 1;
    for (uint32_t divisor = 3; divisor * divisor <= candidate; divisor += 2)
        if (candidate % divisor == 0) {
            candidate -= 2;
            divisor = 1;
        }
    return candidate;
}

uint32_t ethash_cache_items(unsigned epoch)
{
    return prime_below((1U << 18) + (epoch << 11));
}

uint32_t ethash_dag_pages(unsigned epoch)
{
    return prime_below((1U << 23) + (epoch << 16));
}

void ethash_seed(const struct algo *algo, unsigned epoch, uint8_t seed[32])
{
    memset(seed, 0, 32);
    for (unsigned step = 0; step < epoch * (algo->epoch_blocks / BLOCKS_PER_SEED); step++)
        keccak(seed, 32, seed, 32);
}

bool ethash_epoch_of_seed(const struct algo *algo, const uint8_t seed[32], unsigned *epoch,
                          struct error *error)
{
    unsigned stride = algo->epoch_blocks / BLOCKS_PER_SEED;
    uint8_t tried[32] = {0};
    for (unsigned step = 0; step < ETHASH_EPOCHS * stride; step++, keccak(tried, 32, tried, 32))
        if (memcmp(tried, seed, 32) == 0) {
            *epoch = step / stride;
            return step % stride == 0 ||
                   fail(error, "its seed is that of Ethash epoch %u and of no Etchash epoch: try -a ethash",
                        step);
        }
    return fail(error, "its seed is that of no %s epoch below %d", algo->title, ETHASH_EPOCHS);
}

static void fill_item(struct ethash_cache *cache, unsigned pass, uint32_t index)
{
    struct ethash_item *items = cache->items, next = items[(index + cache->count - 1) % cache->count];
    if (pass > 0) {
        const struct ethash_item *other = &items[items[index].words[0] % cache->count];
        for (int word = 0; word < 16; word++)
            next.words[word] ^= other->words[word];
    }
    keccak(&items[index], sizeof next, &next, sizeof next);
}

struct ethash_cache *ethash_cache_build(const struct algo *algo, unsigned epoch, bool (*cancelled)(void *),
                                        void *context, struct error *error)
{
    uint32_t count = ethash_cache_items(epoch);
    struct ethash_cache *cache = huge_pages_allocate(sizeof *cache + count * sizeof *cache->items);
    if (!cache) {
        fail(error, "found too little host memory; epoch %u needs %u MiB: free some", epoch,
             count / 16384 + 1);
        return NULL;
    }
    *cache = (struct ethash_cache){algo, epoch, ethash_dag_pages(epoch), count};
    uint8_t seed[32];
    ethash_seed(algo, epoch, seed);
    keccak(cache->items, sizeof *cache->items, seed, sizeof seed);
    for (unsigned pass = 0; pass <= CACHE_PASSES; pass++)
        for (uint32_t index = pass == 0; index < count; index++) {
            if (index % ITEMS_BETWEEN_CHECKS == 0 && cancelled && cancelled(context)) {
                fail(error, "cancelled");
                free(cache);
                return NULL;
            }
            fill_item(cache, pass, index);
        }
    return cache;
}

static uint32_t fnv(uint32_t a, uint32_t b)
{
    return a * 0x01000193 ^ b;
}

static void fold(struct ethash_item *mix, const struct ethash_item *data)
{
    for (int word = 0; word < 16; word++)
        mix->words[word] = fnv(mix->words[word], data->words[word]);
}

// The items go in step, so that their reads of the cache wait side by side.
static void make_items(const struct ethash_cache *cache, uint32_t first, uint32_t count,
                       struct ethash_item *items)
{
    for (uint32_t i = 0; i < count; i++) {
        items[i] = cache->items[(first + i) % cache->count];
        items[i].words[0] ^= first + i;
        keccak(&items[i], sizeof *items, &items[i], sizeof *items);
    }
    for (uint32_t parent = 0; parent < PARENTS; parent++)
        for (uint32_t i = 0; i < count; i++) {
            struct ethash_item data =
                cache->items[fnv((first + i) ^ parent, items[i].words[parent % 16]) % cache->count];
            fold(&items[i], &data);
        }
    for (uint32_t i = 0; i < count; i++)
        keccak(&items[i], sizeof *items, &items[i], sizeof *items);
}

struct ethash_item ethash_dag_item(const struct ethash_cache *cache, uint32_t index)
{
    struct ethash_item item;
    make_items(cache, index, 1, &item);
    return item;
}

void ethash_hash(const struct puzzle *puzzle, uint8_t mix_hash[32], struct hash256 *hash)
{
    struct ethash_item seed;
    uint8_t message[sizeof seed + 32];
    memcpy(message, puzzle->header, 32);
    memcpy(message + 32, puzzle->nonce, 8);
    reverse_bytes(message + 32, 8);
    keccak(&seed, sizeof seed, message, 40);

    struct ethash_item mix[2] = {seed, seed};
    for (uint32_t access = 0; access < ACCESSES; access++) {
        uint32_t chosen = mix[access / 16 % 2].words[access % 16];
        uint32_t page = fnv(access ^ seed.words[0], chosen) % puzzle->cache->pages;
        struct ethash_item items[2];
        make_items(puzzle->cache, 2 * page, 2, items);
        for (uint32_t half = 0; half < 2; half++)
            fold(&mix[half], &items[half]);
    }
    for (size_t word = 0; word < 8; word++) {
        const uint32_t *four = mix[word / 4].words + word % 4 * 4;
        store_le32(mix_hash + 4 * word, fnv(fnv(fnv(four[0], four[1]), four[2]), four[3]));
    }
    memcpy(message, &seed, sizeof seed);
    memcpy(message + sizeof seed, mix_hash, 32);
    keccak(hash->bytes, sizeof hash->bytes, message, sizeof message);
}

void ethash_advance(struct puzzle *puzzle, uint64_t steps)
{
    store_be64(puzzle->nonce, load_be64(puzzle->nonce) + steps);
}

void ethash_encode(uint32_t *steps, struct proof *proof)
{
    struct hash256 hash;
    ethash_advance(&proof->puzzle, *steps);
    ethash_hash(&proof->puzzle, proof->solution, &hash);
}

enum flaw ethash_verify(const struct proof *proof, struct hash256 *hash)
{
    uint8_t mix_hash[32];
    ethash_hash(&proof->puzzle, mix_hash, hash);
    return memcmp(mix_hash, proof->solution, sizeof mix_hash) == 0 ? FLAW_NONE : FLAW_MIX;
}
