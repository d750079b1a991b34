#include "daemon/system/log_format.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "gpu/base/error.h"
#include "gpu/base/utf8.h"

static const struct {
    const char *name, *priority, *colour, *prefix;
} levels[] = {
    [LEVEL_ERROR] = {"error", "<3>", "\033[1;31m", "error: "},
    [LEVEL_WARNING] = {"warning", "<4>", "\033[33m", "warning: "},
    [LEVEL_GOOD] = {"info", "<6>", "\033[32m", ""},
    [LEVEL_INFO] = {"info", "<6>", "", ""},
    [LEVEL_DEBUG] = {"debug", "<7>", "\033[2m", ""},
};

static bool is_harmless(uint32_t code)
{
    bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    bool breaks_or_reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return !control && !breaks_or_reorders;
}

void log_sanitise(char *text)
{
    for (size_t size; *text; text += size) {
        uint32_t code;
        size = utf8_decode(text, &code);
        if (!size || !is_harmless(code)) {
            size = GREATER(size, 1);
            memset(text, '?', size);
        }
    }
}

static void write_json(FILE *out, enum level level, const char *message, json_t *fields)
{
    struct timespec now;
    struct tm parts;
    char seconds[32];
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(seconds, sizeof seconds, "%FT%T", gmtime_r(&now.tv_sec, &parts));
    json_t *object =
        json_pack("{s:o,s:s,s:s}", "time", json_sprintf("%s.%03ldZ", seconds, now.tv_nsec / 1000000), "level",
                  levels[level].name, "message", message);
    json_object_update_missing(must(object), fields);
    json_dumpf(object, out, JSON_COMPACT | JSON_REAL_PRECISION(9));
    json_decref(object);
}

static void write_text(FILE *out, struct line_format format, enum level level, const char *message)
{
    char stamp[32] = "";
    time_t now = time(NULL);
    struct tm parts;
    if (format.time_stamp)
        strftime(stamp, sizeof stamp, "%F %T ", localtime_r(&now, &parts));
    const char *colour = format.colour ? levels[level].colour : "";
    fprintf(out, "%s%s%s%s%s", stamp, colour, levels[level].prefix, message, *colour ? "\033[0m" : "");
}

char *log_format_line(struct line_format format, enum level level, const char *message, json_t *fields)
{
    char *line;
    size_t size;
    FILE *out = must(open_memstream(&line, &size));
    if (format.priority)
        fputs(levels[level].priority, out);
    if (format.json)
        write_json(out, level, message, fields);
    else
        write_text(out, format, level, message);
    fputc('\n', out);
    fclose(out);
    return line;
}
