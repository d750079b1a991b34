#include "daemon/system/log.h"

#include <errno.h>
#include <jansson.h>
#include <openssl/asn1.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "config/config.h"
#include "daemon/system/thread.h"
#include "gpu/base/clock.h"

enum { MESSAGE_SIZE = 2048, LINE_SIZE = 2 * MESSAGE_SIZE + 128, BACKLOG_BYTES = 256 * 1024 };

#define CLEAR_LINE "\r\033[K"

static const struct {
    const char *name, *priority, *colour, *lead;
} levels[] = {
    [LEVEL_ERROR] = {"error", "<3>", "\033[1;31m", "error: "},
    [LEVEL_WARNING] = {"warning", "<4>", "\033[33m", "warning: "},
    [LEVEL_GOOD] = {"info", "<6>", "\033[32m", ""},
    [LEVEL_INFO] = {"info", "<6>", "", ""},
    [LEVEL_DEBUG] = {"debug", "<7>", "\033[2m", ""},
};

// Lines gather in one half of `backlog` while the writer empties the other. The lock is never held over I/O.
static struct {
    bool open, terminal, journal, colour_allowed; // fixed before there are threads
    int descriptor;
    uv_mutex_t lock;
    uv_cond_t changed;
    struct log_style style;
    char backlog[2][BACKLOG_BYTES];
    unsigned half;
    size_t used;
    unsigned long dropped;
    bool writing, progress_shown;
} stream;

static bool is_harmless(unsigned long code)
{
    bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    bool breaks_or_reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    bool no_character = (code >= 0xd800 && code <= 0xdfff) || code > 0x10ffff;
    return !control && !breaks_or_reorders && !no_character;
}

static void sanitise(char *text)
{
    for (int left = (int)strlen(text), size; left > 0; text += size, left -= size) {
        unsigned long code = 0;
        size = UTF8_getc((const unsigned char *)text, left, &code);
        if (size <= 0 || !is_harmless(code)) {
            size = GREATER(size, 1);
            memset(text, '?', size);
        }
    }
}

static void compose_json(char line[LINE_SIZE], enum level level, const char *message)
{
    struct timespec now;
    struct tm parts;
    char seconds[32];
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(seconds, sizeof seconds, "%FT%T", gmtime_r(&now.tv_sec, &parts));
    json_t *object =
        json_pack("{s:o,s:s,s:s}", "time", json_sprintf("%s.%03ldZ", seconds, now.tv_nsec / 1000000), "level",
                  levels[level].name, "message", message);
    char *text = must(json_dumps(object, JSON_COMPACT));
    snprintf(line, LINE_SIZE, "%s%s\n", stream.journal ? levels[level].priority : "", text);
    free(text);
    json_decref(object);
}

static void compose_text(char line[LINE_SIZE], enum level level, const char *message)
{
    char stamp[32] = "";
    time_t now = time(NULL);
    struct tm parts;
    if (stream.open && !stream.journal && !stream.style.brief)
        strftime(stamp, sizeof stamp, "%F %T ", localtime_r(&now, &parts));
    const char *colour = stream.colour_allowed && stream.style.colour ? levels[level].colour : "";
    snprintf(line, LINE_SIZE, "%s%s%s%s%s%s%s\n", stream.progress_shown ? CLEAR_LINE : "",
             stream.journal ? levels[level].priority : "", stamp, colour, levels[level].lead, message,
             *colour ? "\033[0m" : "");
}

// The lock is held. After one line is dropped all are, so that the count stands where the gap is.
static bool append(const char *line)
{
    size_t size = strlen(line);
    if (stream.dropped || stream.used + size > BACKLOG_BYTES)
        return false;
    memcpy(stream.backlog[stream.half] + stream.used, line, size);
    stream.used += size;
    uv_cond_broadcast(&stream.changed);
    return true;
}

// The lock is held.
static void append_message(enum level level, const char *message)
{
    char line[LINE_SIZE];
    (stream.style.json ? compose_json : compose_text)(line, level, message);
    stream.progress_shown = false;
    if (!append(line))
        stream.dropped++;
}

// Gives up on an error: with the reader gone or the disk full, mining goes on.
static void write_whole(int descriptor, const char *bytes, size_t size)
{
    while (size) {
        ssize_t written = write(descriptor, bytes, size);
        if (written >= 0) {
            bytes += written;
            size -= written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return;
        }
    }
}

static void write_for_ever(void *unused)
{
    (void)unused;
    uv_mutex_lock(&stream.lock);
    for (;;) {
        while (!stream.used)
            uv_cond_wait(&stream.changed, &stream.lock);
        const char *bytes = stream.backlog[stream.half];
        size_t size = stream.used;
        stream.half ^= 1;
        stream.used = 0;
        if (stream.dropped) {
            char message[128];
            snprintf(message, sizeof message, "dropped %lu log lines: their reader was too slow",
                     stream.dropped);
            stream.dropped = 0;
            append_message(LEVEL_WARNING, message);
        }
        stream.writing = true;
        uv_mutex_unlock(&stream.lock);
        write_whole(stream.descriptor, bytes, size);
        uv_mutex_lock(&stream.lock);
        stream.writing = false;
        uv_cond_broadcast(&stream.changed);
    }
}

// The variable is inherited by programs whose output goes elsewhere, so it must name this very stream.
static bool is_journal(int descriptor)
{
    const char *announced = getenv("JOURNAL_STREAM");
    struct stat file;
    char actual[48];
    if (!announced || fstat(descriptor, &file) != 0)
        return false;
    snprintf(actual, sizeof actual, "%ju:%ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
    return strcmp(announced, actual) == 0;
}

struct log_style log_style_of(const struct config *config)
{
    return (struct log_style){
        .json = config->log_format == LOG_FORMAT_JSON,
        .colour = !config->no_color,
        .debug = config->verbose,
        .brief = config->command != COMMAND_MINE && config->command != COMMAND_DEMO,
    };
}

void log_open(int descriptor, struct log_style style)
{
    const char *no_colour = getenv("NO_COLOR");
    tzset();
    stream.descriptor = descriptor;
    stream.style = style;
    stream.terminal = isatty(descriptor);
    stream.journal = is_journal(descriptor);
    stream.colour_allowed = stream.terminal && !(no_colour && *no_colour);
    lock_init(&stream.lock, &stream.changed);
    stream.open = true;
    uv_thread_t writer;
    thread_start(&writer, write_for_ever, NULL);
}

void log_restyle(struct log_style style)
{
    uv_mutex_lock(&stream.lock);
    stream.style = style;
    uv_mutex_unlock(&stream.lock);
}

void log_line(enum level level, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    sanitise(message);

    if (stream.open) {
        uv_mutex_lock(&stream.lock);
        if (level != LEVEL_DEBUG || stream.style.debug)
            append_message(level, message);
        uv_mutex_unlock(&stream.lock);
    } else if (level != LEVEL_DEBUG) {
        char line[LINE_SIZE];
        compose_text(line, level, message);
        write_whole(STDERR_FILENO, line, strlen(line));
    }
}

void log_progress(const char *text)
{
    if (!stream.terminal)
        return;
    char line[MESSAGE_SIZE];
    snprintf(line, sizeof line, CLEAR_LINE "%s", text);
    uv_mutex_lock(&stream.lock);
    if (!stream.style.json && append(line))
        stream.progress_shown = *text != '\0';
    uv_mutex_unlock(&stream.lock);
}

void log_flush(double seconds)
{
    if (!stream.open)
        return;
    double end = clock_now() + seconds;
    uv_mutex_lock(&stream.lock);
    while ((stream.used || stream.writing) && clock_now() < end)
        wait_at_most(&stream.changed, &stream.lock, end - clock_now());
    uv_mutex_unlock(&stream.lock);
}
