// The log, read through a real pipe or terminal. Each test is a process of its own, and opens it once.
#include <fcntl.h>
#include <jansson.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "daemon/system/log.h"
#include "tests/suite.h"

static FILE *reader;

static int open_pipe(void)
{
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    reader = fdopen(ends[0], "r");
    return ends[1];
}

static int open_terminal(void)
{
    int master = posix_openpt(O_RDWR | O_NOCTTY);
    ck_assert(master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0);
    reader = fdopen(master, "r");
    return open(ptsname(master), O_WRONLY | O_NOCTTY);
}

static const char *next_line(void)
{
    static char line[8192];
    ck_assert_ptr_nonnull(fgets(line, sizeof line, reader));
    return line;
}

static void announce_journal(int descriptor, unsigned inode_offset)
{
    struct stat file;
    char text[64];
    ck_assert_int_eq(fstat(descriptor, &file), 0);
    snprintf(text, sizeof text, "%lu:%lu", file.st_dev, file.st_ino + inode_offset);
    setenv("JOURNAL_STREAM", text, 1);
}

START_TEST(outside_text_cannot_forge_a_line_or_steer_a_terminal)
{
    log_open(open_pipe(), (struct log_style){.brief = true, .colour = true});
    log_debug("left out");
    log_progress("left out");
    log_warning("%s",
                "a\nb\r\033[2J\x7f \xc2\x9b \xe2\x80\xa8 \xff \xc0\x8a \xed\xa0\x80 \xe2\x82 caf\xc3\xa9 %n");
    ck_assert_str_eq(next_line(), "warning: a?b??[2J? ?? ??? ? ?? ??? ?? caf\xc3\xa9 %n\n");
}
END_TEST

START_TEST(any_bytes_make_one_line_of_json)
{
    log_open(open_pipe(), (struct log_style){.json = true});
    uint64_t seed = 7;
    for (unsigned i = 0; i < 300; i++) {
        char text[3000] = "";
        for (size_t at = draw(&seed) % (sizeof text - 1); at-- > 0;)
            text[at] = (char)(i % 10 ? 1 + draw(&seed) % 255 : '"');
        log_error("%s", text);
        json_t *object = json_loads(next_line(), 0, NULL);
        const char *time, *level, *message;
        ck_assert(
            !json_unpack(object, "{s:s,s:s,s:s!}", "time", &time, "level", &level, "message", &message));
        ck_assert(strlen(time) == strlen("2026-01-01T00:00:00.000Z") && strcmp(level, "error") == 0);
        ck_assert_uint_eq(strlen(message), LESSER(strlen(text), 2047));
        json_decref(object);
    }
}
END_TEST

START_TEST(the_journal_gets_priorities_and_no_time_stamps)
{
    int descriptor = open_pipe();
    announce_journal(descriptor, 0);
    log_open(descriptor, (struct log_style){.debug = true, .colour = true});
    log_error("a");
    log_line(LEVEL_GOOD, "b");
    log_debug("c");
    ck_assert_str_eq(next_line(), "<3>error: a\n");
    ck_assert_str_eq(next_line(), "<6>b\n");
    ck_assert_str_eq(next_line(), "<7>c\n");
}
END_TEST

START_TEST(an_inherited_journal_variable_is_not_believed)
{
    int descriptor = open_pipe();
    announce_journal(descriptor, 1);
    log_open(descriptor, (struct log_style){0});
    log_info("a");
    struct tm stamp;
    ck_assert_pstr_eq(strptime(next_line(), "%F %T", &stamp), " a\n");
}
END_TEST

START_TEST(a_terminal_gets_colour_and_progress)
{
    unsetenv("NO_COLOR");
    log_open(open_terminal(), (struct log_style){.brief = true, .colour = true});
    log_progress("1 s");
    log_line(LEVEL_GOOD, "a");
    ck_assert_str_eq(next_line(), "\r\033[K1 s\r\033[K\033[32ma\033[0m\r\n");
    log_restyle((struct log_style){.brief = true});
    log_line(LEVEL_GOOD, "b");
    ck_assert_str_eq(next_line(), "b\r\n");
}
END_TEST

START_TEST(no_color_is_honoured)
{
    setenv("NO_COLOR", "1", 1);
    log_open(open_terminal(), (struct log_style){.brief = true, .colour = true});
    log_error("a");
    ck_assert_str_eq(next_line(), "error: a\r\n");
}
END_TEST

START_TEST(a_blocked_reader_holds_nobody_up_and_learns_what_it_missed)
{
    enum { LINES = 20000 };
    int descriptor = open_pipe();
    fcntl(descriptor, F_SETFL, O_NONBLOCK); // as another program that shares the pipe may leave it
    log_open(descriptor, (struct log_style){.brief = true});
    for (unsigned i = 0; i < LINES; i++)
        log_info("%0100u", i);
    log_flush(0.01);

    unsigned long next = 0, gaps = 0;
    while (next < LINES) {
        const char *line = next_line(), *notice = "warning: dropped ";
        if (strncmp(line, notice, strlen(notice)) == 0) {
            next += strtoul(line + strlen(notice), NULL, 10);
            gaps++;
        } else {
            ck_assert_uint_eq(strtoul(line, NULL, 10), next++);
        }
    }
    ck_assert(next == LINES && gaps > 0);
}
END_TEST

START_TEST(only_a_json_log_shows_the_fields)
{
    log_open(open_pipe(), (struct log_style){.brief = true});
    log_with_fields(LEVEL_INFO, json_pack("{s:i}", "rate", 7), "a");
    ck_assert_str_eq(next_line(), "a\n");
    log_restyle((struct log_style){.json = true});
    log_with_fields(LEVEL_INFO, json_pack("{s:i,s:s}", "rate", 7, "level", "forged"), "b");
    ck_assert_pstr_eq(strstr(next_line(), "\"level\""), "\"level\":\"info\",\"message\":\"b\",\"rate\":7}\n");
}
END_TEST

SUITE("log", only_a_json_log_shows_the_fields, outside_text_cannot_forge_a_line_or_steer_a_terminal,
      any_bytes_make_one_line_of_json, the_journal_gets_priorities_and_no_time_stamps,
      an_inherited_journal_variable_is_not_believed, a_terminal_gets_colour_and_progress,
      no_color_is_honoured, a_blocked_reader_holds_nobody_up_and_learns_what_it_missed)
