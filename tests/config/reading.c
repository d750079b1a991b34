#include "tests/config/reading.h"

#include <ftw.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TEXT_MAX = 1 << 19 };

static struct config config;
static struct error error;

static bool read_line(const char *line)
{
    static char *argv[4096] = {"adit"};
    int argc = 1;
    char *copy = must(strdup(line)), *rest = copy;
    for (char *word; (word = strtok_r(rest, " ", &rest));)
        argv[argc++] = strcmp(word, "''") == 0 ? "" : word;
    for (char *tilde = copy; (tilde = memchr(tilde, '~', strlen(line) - (size_t)(tilde - copy)));)
        *tilde = ' ';
    bool good = config_read(&config, argc, argv, &error);
    free(copy);
    return good;
}

const struct config *accepted(const char *line)
{
    bool good = read_line(line);
    ck_assert_msg(good, "%.200s: %s", line, error.text);
    return &config;
}

const char *refused(const char *line, const char *expected)
{
    ck_assert_msg(!read_line(line), "%.200s was accepted", line);
    ck_assert_msg(strstr(error.text, expected), "%.200s: '%s' lacks '%s'", line, error.text, expected);
    return error.text;
}

static char folder[] = "/tmp/adit-config-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

void write_bytes(const char *path, const void *bytes, size_t size)
{
    if (strstr(folder, "XXXXXX")) {
        ck_assert(mkdtemp(folder) && chdir(folder) == 0 && mkdir("etc", 0700) == 0);
        atexit(remove_folder);
    }
    FILE *file = must(fopen(path, "w"));
    ck_assert(fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

void write_file(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

const char *source_file(const char *path)
{
    static char text[TEXT_MAX];
    FILE *file = fopen(path, "r");
    ck_assert_msg(file, "%s is missing; run the tests from the top of the source tree", path);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

const char *long_text(size_t length)
{
    static char text[TEXT_MAX];
    memset(text, 'x', length);
    text[length] = '\0';
    return text;
}

const char *formatted(const char *format, ...)
{
    static char texts[2][TEXT_MAX];
    static unsigned turn;
    char *text = texts[turn++ % 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, TEXT_MAX, format, arguments);
    va_end(arguments);
    return text;
}
