#include "gpu/base/bytes.h"
#include "tests/gpu/fixtures.h"
#include "tests/suite.h"

START_TEST(hex_comes_back_as_it_went)
{
    uint64_t seed = 1;
    for (size_t size = 0; size <= 64; size++) {
        uint8_t bytes[64], again[64];
        draw_bytes(&seed, bytes, sizeof bytes);
        ck_assert(hex_decode_exactly(hex_of(bytes, size), again, size));
        ck_assert_mem_eq(bytes, again, size);
    }
}
END_TEST

START_TEST(takes_either_case_and_nothing_but_whole_bytes)
{
    uint8_t bytes[2];
    size_t size;
    ck_assert(hex_decode_exactly("aBcD", bytes, 2));
    ck_assert_str_eq(hex_of(bytes, 2), "abcd");
    ck_assert(!hex_decode_exactly("ab", bytes, 2));
    const char *const refused[] = {NULL, "a", "abc", "abcdef", "0xab", "ab c", " ab", "abg0", "ab\n"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        ck_assert_msg(!hex_decode(refused[i], bytes, sizeof bytes, &size), "case %zu", i);
}
END_TEST

START_TEST(a_number_may_lack_its_leading_zeros)
{
    uint8_t bytes[32];
    char digits[66] = "";
    ck_assert(hex_decode_number("A1f", bytes));
    ck_assert_mem_eq(bytes, ((uint8_t[32]){[30] = 0x0a, 0x1f}), 32);
    ck_assert(hex_decode_number(memset(digits, 'f', 64), bytes));
    ck_assert_str_eq(hex_of(bytes, 32), digits);
    ck_assert(!hex_decode_number(memset(digits, 'f', 65), bytes));
    ck_assert(!hex_decode_number("", bytes) && !hex_decode_number(NULL, bytes));
    ck_assert(!hex_decode_number("-1", bytes));
}
END_TEST

START_TEST(digits_leave_their_neighbours_alone)
{
    uint8_t bytes[] = {0x12, 0x34, 0x56};
    hex_set_digits(bytes, 1, "aB");
    ck_assert_str_eq(hex_of(bytes, sizeof bytes), "1ab456");
}
END_TEST

SUITE("bytes", hex_comes_back_as_it_went, takes_either_case_and_nothing_but_whole_bytes,
      a_number_may_lack_its_leading_zeros, digits_leave_their_neighbours_alone)
