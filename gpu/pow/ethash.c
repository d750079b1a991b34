#include "gpu/pow/ethash.h"

#include "gpu/base/bytes.h"
#include "gpu/pow/keccak.h"

enum { CACHE_PASSES = 3, ACCESSES = 64, ITEMS_BETWEEN_CHECKS = 1 << 14 };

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

// By how many steps the cache and the DAG have grown.
static uint32_t growth(const struct ethash_rules *rules, unsigned epoch)
{
    return rules->fourfold_from_epoch && epoch >= rules->fourfold_from_epoch ? 4 * epoch : epoch;
}

uint32_t ethash_cache_items(const struct algo *algo, unsigned epoch)
{
    const struct ethash_rules *rules = ethash_rules_of(algo);
    return prime_below(rules->first_items + (growth(rules, epoch) << 11));
}

uint32_t ethash_dag_pages(const struct algo *algo, unsigned epoch)
{
    const struct ethash_rules *rules = ethash_rules_of(algo);
    return prime_below(rules->first_pages + (growth(rules, epoch) << 16));
}

size_t ethash_gpu_bytes(const struct puzzle *puzzle)
{
    return (size_t)ethash_dag_pages(puzzle->algo, puzzle->epoch) * ETHASH_PAGE_BYTES +
           ethash_cache_items(puzzle->algo, puzzle->epoch) * sizeof(struct ethash_item);
}

void ethash_seed(const struct algo *algo, unsigned epoch, uint8_t seed[32])
{
    memset(seed, 0, 32);
    for (unsigned step = 0; step < epoch * ethash_rules_of(algo)->seed_steps; step++)
        keccak(seed, 32, seed, 32);
}

bool ethash_epoch_of_seed(const struct algo *algo, const uint8_t seed[32], unsigned *epoch,
                          struct error *error)
{
    unsigned stride = ethash_rules_of(algo)->seed_steps;
    uint8_t tried[32] = {0};
    for (unsigned step = 0; step < ETHASH_EPOCHS * stride; step++, keccak(tried, 32, tried, 32)) {
        if (memcmp(tried, seed, 32) != 0)
            continue;
        if (step % stride)
            return fail(error, "its seed is that of Ethash epoch %u and of no Etchash epoch: try -a ethash",
                        step);
        *epoch = step / stride;
        return true;
    }
    return fail(error, "its seed is that of no %s epoch below %d", algo->title, ETHASH_EPOCHS);
}

unsigned ethash_epoch_at(const struct algo *algo, uint64_t height)
{
    const struct ethash_rules *rules = ethash_rules_of(algo);
    if (rules->frozen_from_height && height >= rules->frozen_from_height)
        return rules->frozen_epoch;
    return (unsigned)(height / rules->epoch_blocks);
}

static size_t cache_bytes(const struct algo *algo, unsigned epoch)
{
    return sizeof(struct ethash_cache) + ethash_cache_items(algo, epoch) * sizeof(struct ethash_item);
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

static bool build_cache(const struct algo *algo, unsigned epoch, void *content, bool (*cancelled)(void *),
                        void *context)
{
    struct ethash_cache *cache = content;
    cache->pages = ethash_dag_pages(algo, epoch);
    cache->parents = ethash_rules_of(algo)->parents;
    cache->count = ethash_cache_items(algo, epoch);
    uint8_t seed[32];
    ethash_seed(algo, epoch, seed);
    keccak(cache->items, sizeof *cache->items, seed, sizeof seed);
    for (unsigned pass = 0; pass <= CACHE_PASSES; pass++)
        for (uint32_t index = pass == 0; index < cache->count; index++) {
            if (index % ITEMS_BETWEEN_CHECKS == 0 && cancelled(context))
                return false;
            fill_item(cache, pass, index);
        }
    return true;
}

const struct dataset_ops ethash_dataset = {"cache", ethash_epoch_at, cache_bytes, build_cache};

static uint32_t fnv(uint32_t a, uint32_t b)
{
    return a * 0x01000193 ^ b;
}

static void fold(struct ethash_item *mix, const struct ethash_item *data)
{
    for (int word = 0; word < 16; word++)
        mix->words[word] = fnv(mix->words[word], data->words[word]);
}

// The items are computed in step, so that the CPU waits for their reads of the cache at the same time.
void ethash_dag_items(const struct ethash_cache *cache, uint32_t first, uint32_t count,
                      struct ethash_item *items)
{
    for (uint32_t i = 0; i < count; i++) {
        items[i] = cache->items[(first + i) % cache->count];
        items[i].words[0] ^= first + i;
        keccak(&items[i], sizeof *items, &items[i], sizeof *items);
    }
    for (uint32_t parent = 0; parent < cache->parents; parent++)
        for (uint32_t i = 0; i < count; i++) {
            struct ethash_item data =
                cache->items[fnv((first + i) ^ parent, items[i].words[parent % 16]) % cache->count];
            fold(&items[i], &data);
        }
    for (uint32_t i = 0; i < count; i++)
        keccak(&items[i], sizeof *items, &items[i], sizeof *items);
}

void ethash_hash(const struct puzzle *puzzle, uint8_t mix_hash[32], struct hash256 *hash)
{
    const struct ethash_cache *cache = puzzle->dataset->content;
    struct ethash_item seed;
    uint8_t message[sizeof seed + 32];
    memcpy(message, puzzle->header, 32);
    memcpy(message + 32, puzzle->nonce, 8);
    reverse_bytes(message + 32, 8);
    keccak(&seed, sizeof seed, message, 40);

    struct ethash_item mix[2] = {seed, seed};
    for (uint32_t access = 0; access < ACCESSES; access++) {
        uint32_t chosen = mix[access / 16 % 2].words[access % 16];
        uint32_t page = fnv(access ^ seed.words[0], chosen) % cache->pages;
        struct ethash_item items[2];
        ethash_dag_items(cache, 2 * page, 2, items);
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

static void ethash_encode(uint32_t *steps, struct proof *proof)
{
    struct hash256 hash;
    advance_be64(&proof->puzzle, *steps);
    ethash_hash(&proof->puzzle, proof->solution, &hash);
}

static enum flaw ethash_verify(const struct proof *proof, struct hash256 *hash)
{
    uint8_t mix_hash[32];
    ethash_hash(&proof->puzzle, mix_hash, hash);
    return memcmp(mix_hash, proof->solution, sizeof mix_hash) == 0 ? FLAW_NONE : FLAW_MIX;
}

// An epoch of Etchash is twice as long as Ethash's, and it skips every other seed.
#define ETHASH_FAMILY(blocks)                                                                                \
    .protocol = PROTOCOL_ETHEREUM, .header_size = 32, .nonce_size = 8, .solution_size = 32,                  \
    .parameters = &(const struct ethash_rules){.epoch_blocks = (blocks),                                     \
                                               .seed_steps = (blocks) / 30000,                               \
                                               .parents = 256,                                               \
                                               .first_items = 1 << 18,                                       \
                                               .first_pages = 1 << 23},                                      \
    .difficulty_work = 0x1p48 / 0xffff, .rough_rate = {500, 1e8}, .dataset = &ethash_dataset,                \
    .height_max = (uint64_t)ETHASH_EPOCHS * (blocks)-1, .gpu_bytes = ethash_gpu_bytes,                       \
    .advance = advance_be64, .candidate_words = 1, .encode = ethash_encode, .verify = ethash_verify

const struct algo algo_ethash = {
    .name = "ethash",
    .title = "Ethash",
    .aliases = "daggerhashimoto",
    ETHASH_FAMILY(30000),
    .known_answer = {.position = 0x0123456789abcdef,
                     .nonces = 101,
                     .zero_bits = 3,
                     .count = 12,
                     .digest = 0x95d4f2e222fcfecb},
};

const struct algo algo_etchash = {
    .name = "etchash",
    .title = "Etchash",
    ETHASH_FAMILY(60000),
    .known_answer = {.position = 0xfedcba9876543210,
                     .nonces = 101,
                     .zero_bits = 3,
                     .count = 6,
                     .digest = 0xaa72fe68f52edbc5},
};
