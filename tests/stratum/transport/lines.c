#include "stratum/transport/lines.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/suite.h"

static void append(void *joined, const char *line, size_t size)
{
    snprintf(strchr(joined, '\0'), size + 2, "%.*s|", (int)size, line);
}

static void note_size(void *noted, const char *line, size_t size)
{
    (void)line;
    *(size_t *)noted = size;
}

START_TEST(lines_do_not_depend_on_how_the_bytes_arrive)
{
    static const char stream[] = "one\n\ntwo words\r\n \r\n\r\nx\ry\nunfinished";
    for (uint64_t seed = 0, round = 0; round < 200; round++) {
        struct lines lines = {0};
        char joined[sizeof stream] = "";
        for (size_t at = 0, size; at < strlen(stream); at += size) {
            size = draw(&seed) % (strlen(stream) - at + 1);
            ck_assert(lines_feed(&lines, stream + at, size, append, joined, &(struct error){0}));
        }
        ck_assert_str_eq(joined, "one|two words|x\ry|");
        lines_free(&lines);
    }
}
END_TEST

START_TEST(the_limit_is_exact_and_needs_no_end_of_line)
{
    char *bytes = memset(must(malloc(LINE_BYTES_MAX + 1)), 'a', LINE_BYTES_MAX);
    bytes[LINE_BYTES_MAX] = '\n';
    struct lines lines = {0};
    struct error error;
    size_t size = 0;
    ck_assert(lines_feed(&lines, bytes, LINE_BYTES_MAX + 1, note_size, &size, &error));
    ck_assert_uint_eq(size, LINE_BYTES_MAX);
    ck_assert(lines_feed(&lines, bytes, LINE_BYTES_MAX, note_size, &size, &error));
    ck_assert(!lines_feed(&lines, bytes, 1, note_size, &size, &error));
    ck_assert_ptr_nonnull(strstr(error.text, "1 MiB"));
    lines_free(&lines);
    free(bytes);
}
END_TEST

SUITE("stratum/lines", lines_do_not_depend_on_how_the_bytes_arrive,
      the_limit_is_exact_and_needs_no_end_of_line)
