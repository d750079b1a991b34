#include "gpu/pow/shallenge.h"
#include "tests/gpu/fixtures.h"
#include "tests/suite.h"

static enum flaw verify_text(const char *text, struct hash256 *hash)
{
    struct proof proof = {.puzzle.header_size = strlen(text)};
    memcpy(proof.puzzle.header, text, proof.puzzle.header_size);
    return shallenge_verify(&proof, hash);
}

START_TEST(hashes_the_whole_string_and_keeps_to_the_rule)
{
    struct hash256 hash;
    ck_assert_int_eq(verify_text("adit/0+/", &hash), FLAW_NONE);
    ck_assert_str_eq(hex_of(&hash, sizeof hash),
                     "7970bceb7264a1f0dd3d271b916d9ec2d5820d981d58f03e622f7279d713af3a");
    const char *const refused[] = {"", "adit", "adit/", "/0", "a b/0", "a+/0", "adit/_", "adit/\xc3\xa9"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        ck_assert_int_eq(verify_text(refused[i], &hash), FLAW_CHARACTERS);
}
END_TEST

START_TEST(names_of_every_length_make_valid_strings_that_count_on)
{
    uint64_t seed = 5;
    char name[34] = "", text[SHALLENGE_TEXT_SIZE];
    ck_assert(!shallenge_allows_name(name));
    for (size_t length = 1; length <= 32; length++) {
        name[length - 1] = "aZ0_-"[length % 5];
        ck_assert(shallenge_allows_name(name));
        struct proof proof = {.puzzle = puzzle_blank(algo_find("shallenge"))};
        struct hash256 hash;
        uint8_t filler[SHALLENGE_HEADER_SIZE];
        draw_bytes(&seed, filler, sizeof filler);
        shallenge_start(&proof.puzzle, name, filler);
        uint64_t first = draw(&seed), second = draw(&seed);
        shallenge_advance(&proof.puzzle, first);
        shallenge_advance(&proof.puzzle, second);
        ck_assert_uint_eq(shallenge_number(&proof.puzzle), first + second);
        ck_assert_int_eq(shallenge_verify(&proof, &hash), FLAW_NONE);
        ck_assert_uint_eq(shallenge_text(&proof.puzzle, text), 55);
        ck_assert_str_eq(strtok(text, "/"), name);
    }
    name[32] = 'a';
    ck_assert(!shallenge_allows_name(name) && !shallenge_allows_name("a/b"));
}
END_TEST

SUITE("shallenge", hashes_the_whole_string_and_keeps_to_the_rule,
      names_of_every_length_make_valid_strings_that_count_on)
