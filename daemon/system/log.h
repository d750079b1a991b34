// The operator's log. Any thread may write to it, and none ever waits for its reader: a thread of its own
// does the writing, and lines that pile up are dropped and counted. Control characters and bad UTF-8 in a
// line are replaced, so that no text from outside can forge a line or steer a terminal.
#pragma once

#include "gpu/base/error.h"

// LEVEL_GOOD is information that a terminal shows in green.
enum level { LEVEL_ERROR, LEVEL_WARNING, LEVEL_GOOD, LEVEL_INFO, LEVEL_DEBUG };

struct log_style {
    bool json;
    bool colour; // where the stream is a terminal and NO_COLOR is not set
    bool debug;  // otherwise LEVEL_DEBUG is left out
    bool brief;  // no time stamps, as suits a command that prints a result and ends
};

struct config;
struct log_style log_style_of(const struct config *config);

// Until then, lines go straight to standard error. Call it once, before there are other threads.
void log_open(int descriptor, struct log_style style);
void log_restyle(struct log_style style);

void log_line(enum level level, const char *format, ...) PRINTF_LIKE(2);
#define log_error(...) log_line(LEVEL_ERROR, __VA_ARGS__)
#define log_warning(...) log_line(LEVEL_WARNING, __VA_ARGS__)
#define log_info(...) log_line(LEVEL_INFO, __VA_ARGS__)
#define log_debug(...) log_line(LEVEL_DEBUG, __VA_ARGS__)

// A line that the next one overwrites; an empty one clears it. Only a terminal gets these.
void log_progress(const char *text);

// Waits until every line is written, but no longer than `seconds`.
void log_flush(double seconds);
