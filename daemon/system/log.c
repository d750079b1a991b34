#include "daemon/system/log.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "config/config.h"
#include "daemon/system/log_format.h"
#include "daemon/system/thread.h"
#include "gpu/base/clock.h"

enum { BUFFER_BYTES = 256 * 1024 };

#define CLEAR_LINE "\r\033[K"

// A place that the log goes to. New lines gather in one buffer while its thread writes out the other.
struct destination {
    struct line_format format;
    char buffers[2][BUFFER_BYTES];
    unsigned filling; // which buffer takes new lines
    size_t used;
    unsigned long dropped; // lines that found no room since the last batch was taken
    bool has_thread, writing;
};

static struct {
    bool open, terminal, journal, colour_allowed; // fixed before there are threads
    int descriptor;

    uv_mutex_t lock; // guards the rest, and is never held during I/O
    uv_cond_t changed;
    bool debug, progress_shown;
    struct destination stream, file;
    bool file_in_use;
    char path[PATH_SIZE]; // kept after the file goes out of use, for the lines that still wait
} logger;

// The lock is held. After one line is dropped, all are until the next batch, so that the line that counts
// them stands exactly where the gap is.
static bool append(struct destination *to, const char *bytes)
{
    size_t size = strlen(bytes);
    if (to->dropped || to->used + size > BUFFER_BYTES)
        return false;
    memcpy(to->buffers[to->filling] + to->used, bytes, size);
    to->used += size;
    uv_cond_broadcast(&logger.changed);
    return true;
}

// The lock is held.
static void append_message(struct destination *to, enum level level, const char *message, json_t *fields)
{
    if (to == &logger.stream && logger.progress_shown)
        logger.progress_shown = !append(to, CLEAR_LINE);
    char *line = log_format_line(to->format, level, message, fields);
    if (!append(to, line))
        to->dropped++;
    free(line);
}

// Waits for lines, and returns a buffer of them that is the caller's until it calls again.
static const char *take_batch(struct destination *from, size_t *size)
{
    uv_mutex_lock(&logger.lock);
    from->writing = false;
    uv_cond_broadcast(&logger.changed);
    while (!from->used)
        uv_cond_wait(&logger.changed, &logger.lock);
    const char *bytes = from->buffers[from->filling];
    *size = from->used;
    from->filling ^= 1;
    from->used = 0;
    from->writing = true;
    if (from->dropped) {
        char message[128];
        snprintf(message, sizeof message, "dropped %lu log lines: their reader was too slow", from->dropped);
        from->dropped = 0;
        append_message(from, LEVEL_WARNING, message, NULL);
    }
    uv_mutex_unlock(&logger.lock);
    return bytes;
}

// Returns 0, or the errno of the failure.
static int write_whole(int descriptor, const char *bytes, size_t size)
{
    while (size) {
        ssize_t written = write(descriptor, bytes, size);
        if (written >= 0) {
            bytes += written;
            size -= written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

// Errors are ignored: with the reader gone or the disk full, mining goes on.
static void write_stream(void *unused)
{
    (void)unused;
    for (size_t size;;) {
        const char *bytes = take_batch(&logger.stream, &size);
        write_whole(logger.descriptor, bytes, size);
    }
}

// Returns 0, or the errno of the failure. The file is opened for each batch, so logrotate may rename, delete
// or truncate it at any time and need not tell adit.
static int append_to_file(const char *path, const char *bytes, size_t size)
{
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0640);
    if (file < 0)
        return errno;
    int cause = write_whole(file, bytes, size);
    close(file);
    return cause;
}

static void write_file(void *unused)
{
    (void)unused;
    for (int last_cause = 0;;) {
        size_t size;
        const char *bytes = take_batch(&logger.file, &size);
        char path[PATH_SIZE];
        uv_mutex_lock(&logger.lock);
        memcpy(path, logger.path, sizeof path);
        uv_mutex_unlock(&logger.lock);
        int cause = append_to_file(path, bytes, size);
        if (cause && !last_cause)
            log_warning("cannot write to the log file %s: %s; mining goes on", path, strerror(cause));
        last_cause = cause;
    }
}

static void start_writer(struct destination *destination, void (*write_for_ever)(void *))
{
    uv_thread_t thread;
    if (!destination->has_thread)
        thread_start(&thread, write_for_ever, NULL);
    destination->has_thread = true;
}

// Programs whose output goes elsewhere inherit $JOURNAL_STREAM too, so it must name this very stream.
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
    };
}

void log_open(int descriptor, struct log_style style)
{
    const char *no_colour = getenv("NO_COLOR");
    tzset();
    logger.descriptor = descriptor;
    logger.terminal = isatty(descriptor);
    logger.journal = is_journal(descriptor);
    logger.colour_allowed = logger.terminal && !(no_colour && *no_colour);
    lock_init(&logger.lock, &logger.changed);
    logger.open = true;
    log_restyle(style);
    start_writer(&logger.stream, write_stream);
}

void log_restyle(struct log_style style)
{
    uv_mutex_lock(&logger.lock);
    logger.debug = style.debug;
    logger.stream.format = (struct line_format){.json = style.json,
                                                .time_stamp = !style.brief && !logger.journal,
                                                .colour = style.colour && logger.colour_allowed,
                                                .priority = logger.journal};
    logger.file.format = (struct line_format){.json = style.json, .time_stamp = true};
    uv_mutex_unlock(&logger.lock);
}

bool log_check_file(const char *path, struct error *error)
{
    int cause = *path ? append_to_file(path, "", 0) : 0;
    // A full or failing disk is no mistake in the settings, and must not keep a rig from mining.
    if (!cause || cause == ENOSPC || cause == EDQUOT || cause == EIO || cause == EROFS)
        return true;
    return fail(error, "--log-file: cannot open %.500s: %s", path, strerror(cause));
}

void log_use_file(const char *path)
{
    uv_mutex_lock(&logger.lock);
    logger.file_in_use = *path;
    if (*path) {
        snprintf(logger.path, sizeof logger.path, "%s", path);
        start_writer(&logger.file, write_file);
    }
    uv_mutex_unlock(&logger.lock);
}

static void log_message(enum level level, json_t *fields, const char *format, va_list arguments)
{
    char message[LOG_MESSAGE_SIZE];
    vsnprintf(message, sizeof message, format, arguments);
    log_sanitise(message);
    if (logger.open) {
        uv_mutex_lock(&logger.lock);
        if (level != LEVEL_DEBUG || logger.debug) {
            append_message(&logger.stream, level, message, fields);
            if (logger.file_in_use)
                append_message(&logger.file, level, message, fields);
        }
        uv_mutex_unlock(&logger.lock);
    } else if (level != LEVEL_DEBUG) {
        char *line = log_format_line((struct line_format){0}, level, message, NULL);
        write_whole(STDERR_FILENO, line, strlen(line));
        free(line);
    }
}

void log_line(enum level level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    log_message(level, NULL, format, arguments);
    va_end(arguments);
}

void log_with_fields(enum level level, json_t *fields, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    log_message(level, fields, format, arguments);
    va_end(arguments);
    json_decref(fields);
}

void log_progress(const char *text)
{
    if (!logger.terminal)
        return;
    char line[LOG_MESSAGE_SIZE];
    snprintf(line, sizeof line, CLEAR_LINE "%s", text);
    uv_mutex_lock(&logger.lock);
    if (!logger.stream.format.json && append(&logger.stream, line))
        logger.progress_shown = *text != '\0';
    uv_mutex_unlock(&logger.lock);
}

static bool is_busy(const struct destination *destination)
{
    return destination->used || destination->writing;
}

void log_flush(double seconds)
{
    if (!logger.open)
        return;
    double end = clock_now() + seconds;
    uv_mutex_lock(&logger.lock);
    while ((is_busy(&logger.stream) || is_busy(&logger.file)) && clock_now() < end)
        wait_at_most(&logger.changed, &logger.lock, end - clock_now());
    uv_mutex_unlock(&logger.lock);
}
