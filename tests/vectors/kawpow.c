// KawPow, FiroPoW and MeowPow against outside vectors: their parts, sizes and hashes.
#include "gpu/pow/kawpow.h"
#include "gpu/base/bytes.h"
#include "gpu/pow/keccak.h"
#include "tests/vectors/vectors.h"

// Each takes seconds to build, so the last is kept.
static const struct dataset *dataset_of(const json_t *entry)
{
    static struct dataset *kept;
    const struct algo *algo = algo_find(text_at(entry, "algo"));
    unsigned epoch = (unsigned)number_at(entry, "epoch");
    if (!kept || kept->algo != algo || kept->epoch != epoch) {
        dataset_free(kept);
        kept = must(dataset_build(algo, epoch, NULL, NULL, &(struct error){0}));
    }
    return kept;
}

static void check_permutation(const json_t *entry)
{
    uint32_t state[25];
    ck_assert(hex_decode_exactly(text_at(entry, "input"), (uint8_t *)state, sizeof state));
    keccak_f800(state);
    ck_assert_str_eq(hex_of(state, sizeof state), text_at(entry, "output"));
}

static void check_draw(const json_t *entry)
{
    uint32_t words[4], value = 0;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = (uint32_t)json_integer_value(json_array_get(json_object_get(entry, "state"), i));
    struct kiss99 random = {words[0], words[1], words[2], words[3]};
    for (unsigned left = (unsigned)number_at(entry, "draw"); left > 0; left--)
        value = kiss99_draw(&random);
    ck_assert_double_eq(value, number_at(entry, "value"));
}

static void check_step(const struct kawpow_step *step, const char *expected)
{
    static const char *const merges[] = {"mad33", "xor33", "rotl", "rotr"};
    static const char *const values[] = {"add", "mul", "mulhi", "min", "rotl", "rotr",
                                         "and", "or",  "xor",   "clz", "popc"};
    char text[64];
    int at = sprintf(text, "r%u %s", step->target, merges[step->merge]);
    if (step->merge >= KAWPOW_ROTATE_LEFT_XOR)
        at += sprintf(text + at, "%u", step->rotation);
    if (step->value == KAWPOW_TABLE_WORD)
        sprintf(text + at, " table[r%u]", step->a);
    else if (step->value == KAWPOW_ROW_WORD)
        sprintf(text + at, " d%u", step->a);
    else
        sprintf(text + at, " %s(r%u,r%u)", values[step->value], step->a, step->b);
    ck_assert_str_eq(text, expected);
}

static void check_program(const json_t *entry)
{
    const json_t *steps = json_object_get(entry, "steps");
    struct kawpow_program program =
        kawpow_program_of(algo_find(text_at(entry, "algo")), (uint64_t)number_at(entry, "period"));
    ck_assert_uint_eq(program.count, json_array_size(steps));
    for (size_t i = 0; i < program.count; i++)
        check_step(&program.steps[i], json_string_value(json_array_get(steps, i)));
}

static void check_epoch(const json_t *entry)
{
    const struct algo *algo = algo_find(text_at(entry, "algo"));
    uint8_t seed[32];
    unsigned epoch;
    ck_assert(hex_decode_exactly(text_at(entry, "seed"), seed, sizeof seed));
    ck_assert(ethash_epoch_of_seed(algo, seed, &epoch, &(struct error){0}));
    ck_assert_double_eq(epoch, number_at(entry, "epoch"));
    ck_assert_double_eq(64.0 * ethash_cache_items(algo, epoch), number_at(entry, "cache_bytes"));
    ck_assert_double_eq(128.0 * ethash_dag_pages(algo, epoch), number_at(entry, "dataset_bytes"));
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
    ck_assert_double_eq(proof.puzzle.epoch, number_at(entry, "epoch"));
    ck_assert_double_eq((double)puzzle_period(&proof.puzzle), number_at(entry, "period"));
    proof.puzzle.dataset = dataset_of(entry);
    bool valid = proof.puzzle.algo->verify(&proof, &hash) == FLAW_NONE &&
                 strcmp(hex_of(&hash, sizeof hash), text_at(entry, "hash")) == 0;
    ck_assert_msg(valid == flag_at(entry, "valid"), "%s", text_at(entry, "source"));
}

VECTOR_TEST(permutations, "kawpow", "f800", check_permutation)
VECTOR_TEST(draws, "kawpow", "kiss99", check_draw)
VECTOR_TEST(programs, "kawpow", "programs", check_program)
VECTOR_TEST(epochs, "kawpow", "epochs", check_epoch)
VECTOR_TEST(items, "kawpow", "dataset_items", check_item)
VECTOR_TEST(hashes, "kawpow", "vectors", check_hash)

SUITE("kawpow", permutations, draws, programs, epochs, items, hashes)
