// Turns a log message into the line that is written, as text or as JSON.
#pragma once

#include <jansson.h>
#include <stdbool.h>

// LEVEL_GOOD is information that a terminal shows in green.
enum level { LEVEL_ERROR, LEVEL_WARNING, LEVEL_GOOD, LEVEL_INFO, LEVEL_DEBUG };

enum { LOG_MESSAGE_SIZE = 2048 };

// How lines look in one place that the log goes to.
struct line_format {
    bool json;
    bool time_stamp, colour; // for text only
    bool priority;           // a prefix such as "<3>", from which systemd's journal takes the level
};

// Returns the line with its newline, for the caller to free. `fields` may be NULL.
char *log_format_line(struct line_format format, enum level level, const char *message, json_t *fields);

// Replaces each byte of a control character, or of bad UTF-8, with '?', as the log does to every message.
void log_sanitise(char *text);
