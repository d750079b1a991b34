#include "gpu/pow/kawpow.h"

#include "gpu/base/bytes.h"
#include "gpu/pow/keccak.h"

enum { ITEM_WORDS = 16, ROW_ITEMS = 4, TABLE_ITEMS = KAWPOW_TABLE_WORDS / ITEM_WORDS };

// The dataset is Ethash's cache, and behind it the table: the first words of the DAG, which every hash reads.
static size_t dataset_bytes(const struct algo *algo, unsigned epoch)
{
    return ethash_dataset.bytes(algo, epoch) + TABLE_ITEMS * sizeof(struct ethash_item);
}

static bool build_dataset(const struct algo *algo, unsigned epoch, void *content, bool (*cancelled)(void *),
                          void *context)
{
    struct ethash_cache *cache = content;
    if (!ethash_dataset.build(algo, epoch, content, cancelled, context))
        return false;
    ethash_dag_items(cache, 0, TABLE_ITEMS, cache->items + cache->count);
    return true;
}

static const struct dataset_ops kawpow_dataset = {"cache", ethash_epoch_at, dataset_bytes, build_dataset};

static uint32_t word_in(const struct ethash_item *items, uint32_t index)
{
    return items[index / ITEM_WORDS].words[index % ITEM_WORDS];
}

static uint32_t rotate_left(uint32_t word, uint32_t count)
{
    return word << count % 32 | word >> -count % 32;
}

static uint32_t leading_zeros(uint32_t word)
{
    return word ? (uint32_t)__builtin_clz(word) : 32;
}

static uint32_t math(enum kawpow_value value, uint32_t a, uint32_t b)
{
    switch (value) {
    case KAWPOW_ADD:
        return a + b;
    case KAWPOW_MULTIPLY:
        return a * b;
    case KAWPOW_MULTIPLY_HIGH:
        return (uint32_t)((uint64_t)a * b >> 32);
    case KAWPOW_MIN:
        return LESSER(a, b);
    case KAWPOW_ROTATE_LEFT:
        return rotate_left(a, b);
    case KAWPOW_ROTATE_RIGHT:
        return rotate_left(a, -b);
    case KAWPOW_AND:
        return a & b;
    case KAWPOW_OR:
        return a | b;
    case KAWPOW_XOR:
        return a ^ b;
    case KAWPOW_LEADING_ZEROS:
        return leading_zeros(a) + leading_zeros(b);
    default:
        return (uint32_t)(__builtin_popcount(a) + __builtin_popcount(b));
    }
}

static uint32_t merge(const struct kawpow_step *step, uint32_t target, uint32_t value)
{
    switch (step->merge) {
    case KAWPOW_TIMES_33_PLUS:
        return target * 33 + value;
    case KAWPOW_XOR_TIMES_33:
        return (target ^ value) * 33;
    case KAWPOW_ROTATE_LEFT_XOR:
        return rotate_left(target, step->rotation) ^ value;
    default:
        return rotate_left(target, 32U - step->rotation) ^ value;
    }
}

typedef uint32_t lane_registers[KAWPOW_REGISTERS_MAX];

// One loop: every lane runs the program, with its own four words of one row.
static void run_loop(const struct ethash_cache *cache, const struct kawpow_program *program, uint32_t loop,
                     lane_registers lanes[KAWPOW_LANES])
{
    const struct ethash_item *table = cache->items + cache->count;
    struct ethash_item row[ROW_ITEMS];
    ethash_dag_items(cache, lanes[loop % KAWPOW_LANES][0] % (cache->pages / 2) * ROW_ITEMS, ROW_ITEMS, row);
    for (const struct kawpow_step *step = program->steps; step < program->steps + program->count; step++)
        for (uint32_t lane = 0; lane < KAWPOW_LANES; lane++) {
            uint32_t *registers = lanes[lane], value;
            if (step->value == KAWPOW_TABLE_WORD)
                value = word_in(table, registers[step->a] % KAWPOW_TABLE_WORDS);
            else if (step->value == KAWPOW_ROW_WORD)
                value = word_in(row, (lane ^ loop) % KAWPOW_LANES * KAWPOW_LANE_WORDS + step->a);
            else
                value = math(step->value, registers[step->a], registers[step->b]);
            registers[step->target] = merge(step, registers[step->target], value);
        }
}

static void compute_mix(const struct puzzle *puzzle, const uint32_t seed[2], uint32_t mix[8])
{
    unsigned registers = kawpow_rules_of(puzzle->algo)->registers;
    lane_registers lanes[KAWPOW_LANES] = {0};
    for (uint32_t lane = 0; lane < KAWPOW_LANES; lane++) {
        struct kiss99 random = kiss99_seeded(seed[0], seed[1], lane, lane);
        for (unsigned i = 0; i < registers; i++)
            lanes[lane][i] = kiss99_draw(&random);
    }
    struct kawpow_program program = kawpow_program_of(puzzle->algo, puzzle_period(puzzle));
    for (uint32_t loop = 0; loop < KAWPOW_LOOPS; loop++)
        run_loop(puzzle->dataset->content, &program, loop, lanes);

    for (unsigned word = 0; word < 8; word++)
        mix[word] = FNV_BASIS;
    for (unsigned lane = 0; lane < KAWPOW_LANES; lane++) {
        uint32_t fold = FNV_BASIS;
        for (unsigned i = 0; i < registers; i++)
            fold = fnv1a(fold, lanes[lane][i]);
        mix[lane % 8] = fnv1a(mix[lane % 8], fold);
    }
}

void kawpow_hash(const struct puzzle *puzzle, uint8_t mix_hash[32], struct hash256 *hash)
{
    const struct kawpow_rules *rules = kawpow_rules_of(puzzle->algo);
    uint32_t state[25];
    memcpy(state, puzzle->header, 32);
    state[8] = load_be32(puzzle->nonce + 4);
    state[9] = load_be32(puzzle->nonce);
    memcpy(state + 10, rules->first_padding, sizeof rules->first_padding);
    keccak_f800(state);

    // The first eight words stay in the state for the second permutation.
    compute_mix(puzzle, state, state + 8);
    memcpy(mix_hash, state + 8, 32);
    memcpy(state + 16, rules->final_padding, sizeof rules->final_padding);
    keccak_f800(state);
    memcpy(hash->bytes, state, sizeof hash->bytes);
}

static void kawpow_encode(uint32_t *steps, struct proof *proof)
{
    advance_be64(&proof->puzzle, *steps);
    kawpow_hash(&proof->puzzle, proof->solution, &(struct hash256){0});
}

static enum flaw kawpow_verify(const struct proof *proof, struct hash256 *hash)
{
    uint8_t mix_hash[32];
    kawpow_hash(&proof->puzzle, mix_hash, hash);
    return memcmp(mix_hash, proof->solution, sizeof mix_hash) == 0 ? FLAW_NONE : FLAW_MIX;
}

#define KAWPOW_DAG .seed_steps = 1, .parents = 512, .first_items = 1 << 18

// The first letter is lower case on the chain, although Ravencoin's source calls it an R.
static const struct kawpow_rules ravencoin = {
    .dag = {KAWPOW_DAG, .epoch_blocks = 7500, .first_pages = 1 << 23},
    .registers = 32,
    .table_steps = 11,
    .math_steps = 18,
    .first_padding = {'r', 'A', 'V', 'E', 'N', 'C', 'O', 'I', 'N', 'K', 'A', 'W', 'P', 'O', 'W'},
    .final_padding = {'r', 'A', 'V', 'E', 'N', 'C', 'O', 'I', 'N'},
};

static const struct kawpow_rules firo = {
    .dag = {KAWPOW_DAG, .epoch_blocks = 1300, .first_pages = 3 << 22, .frozen_from_height = 1205100,
            .frozen_epoch = 650},
    .registers = 32,
    .table_steps = 11,
    .math_steps = 18,
    .first_padding = {[0] = 1, [8] = 0x80008081},
    .final_padding = {[1] = 1, [8] = 0x80008081},
};

static const struct kawpow_rules meowcoin = {
    .dag = {KAWPOW_DAG, .epoch_blocks = 7500, .first_pages = 1 << 23, .fourfold_from_epoch = 110},
    .registers = 16,
    .table_steps = 6,
    .math_steps = 9,
    .first_padding = {'M', 'E', 'O', 'W', 'C', 'O', 'I', 'N', 'M', 'E', 'O', 'W', 'P', 'O', 'W'},
    .final_padding = {'M', 'E', 'O', 'W', 'C', 'O', 'I', 'N', 'M'},
};

#define KAWPOW_FAMILY                                                                                        \
    .protocol = PROTOCOL_KAWPOW, .header_size = 32, .nonce_size = 8, .solution_size = 32,                    \
    .rough_rate = {250, 3e7}, .dataset = &kawpow_dataset, .gpu_bytes = ethash_gpu_bytes,                     \
    .advance = advance_be64, .candidate_words = 1, .encode = kawpow_encode, .verify = kawpow_verify

const struct algo algo_kawpow = {
    .name = "kawpow",
    .title = "KawPow",
    KAWPOW_FAMILY,
    .parameters = &ravencoin,
    .difficulty_work = 0x1p40 / 0xff,
    .period_blocks = 3,
    .height_max = ETHASH_EPOCHS * 7500 - 1,
    .known_answer = {.height = 1234,
                     .position = 0x0123456789abcdef,
                     .nonces = 101,
                     .zero_bits = 3,
                     .count = 14,
                     .digest = 0x7e0b7374297b510d},
};

const struct algo algo_firopow = {
    .name = "firopow",
    .title = "FiroPoW",
    KAWPOW_FAMILY,
    .parameters = &firo,
    .difficulty_work = 0x1p48 / 0xffff,
    .period_blocks = 1,
    .height_max = INT32_MAX,
    .known_answer = {.height = 1234,
                     .position = 0x0123456789abcdef,
                     .nonces = 101,
                     .zero_bits = 3,
                     .count = 17,
                     .digest = 0x4c50a6898f895a39},
};

const struct algo algo_meowpow = {
    .name = "meowpow",
    .title = "MeowPow",
    KAWPOW_FAMILY,
    .parameters = &meowcoin,
    .difficulty_work = 0x1p40 / 0xff,
    .period_blocks = 6,
    .height_max = ETHASH_EPOCHS * 7500 - 1,
    .known_answer = {.height = 1234,
                     .position = 0x0123456789abcdef,
                     .nonces = 101,
                     .zero_bits = 3,
                     .count = 13,
                     .digest = 0x49923dc2702af7b5},
};
