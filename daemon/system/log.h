// The operator's log. It goes to standard error, and with --log-file also to a file. Any thread may write to
// it, and none ever waits for a reader or a disk: each destination has a thread that does the writing, and
// lines that pile up are dropped and counted. Control characters and bad UTF-8 in a message are replaced, so
// that no text from outside can forge a line or steer a terminal.
#pragma once

#include <jansson.h>

#include "daemon/system/log_format.h"
#include "gpu/base/error.h"

struct log_style {
    bool json;
    bool colour; // used only if the stream is a terminal and NO_COLOR is not set
    bool debug;  // otherwise LEVEL_DEBUG is left out
    bool brief;  // no time stamps, as suits a command that prints a result and ends
};

// The style that the options ask for, with time stamps.
struct config;
struct log_style log_style_of(const struct config *config);

// Call it once, before there are other threads. Until then, lines go straight to standard error.
void log_open(int descriptor, struct log_style style);
void log_restyle(struct log_style style);

// Fails if this path cannot be a log file, and otherwise creates it. An empty path passes. It may block.
bool log_check_file(const char *path, struct error *error);

// From now on, lines are also appended to this file. An empty path turns that off.
void log_use_file(const char *path);

void log_line(enum level level, const char *format, ...) PRINTF_LIKE(2);
#define log_error(...) log_line(LEVEL_ERROR, __VA_ARGS__)
#define log_warning(...) log_line(LEVEL_WARNING, __VA_ARGS__)
#define log_info(...) log_line(LEVEL_INFO, __VA_ARGS__)
#define log_debug(...) log_line(LEVEL_DEBUG, __VA_ARGS__)

// Like log_line, but a JSON log also gets the members of the object `fields`. Takes over that reference.
void log_with_fields(enum level level, json_t *fields, const char *format, ...) PRINTF_LIKE(3);

// Shows a line that the next one overwrites; an empty one clears it. Only a terminal gets these.
void log_progress(const char *text);

// Waits until every line is written, but no longer than `seconds`.
void log_flush(double seconds);
