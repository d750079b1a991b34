#include "daemon/status/format.h"

#include <stdarg.h>
#include <string.h>

const char *rate_unit(const struct algo *algo)
{
    return algo_is_hash_search(algo) ? "H/s" : "sol/s";
}

struct phrase rate_text(const struct algo *algo, double rate)
{
    return rate_text_in(rate_unit(algo), rate);
}

struct phrase rate_text_in(const char *unit, double rate)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    size_t power = 0;
    for (; strcmp(unit, "H/s") == 0 && rate >= 1000 && power + 1 < COUNT_OF(prefixes); power++)
        rate /= 1000;
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.*f %s%.8s", rate < 100 ? 2 : 1, rate, prefixes[power], unit);
    return phrase;
}

struct phrase duration_text(double seconds)
{
    struct phrase phrase;
    long whole = (long)(seconds + 0.5), minutes = whole / 60, hours = minutes / 60;
    if (minutes < 2)
        snprintf(phrase.text, sizeof phrase.text, "%ld s", whole);
    else if (hours < 1)
        snprintf(phrase.text, sizeof phrase.text, "%ld min", minutes);
    else if (hours < 24)
        snprintf(phrase.text, sizeof phrase.text, "%ld h %02ld min", hours, minutes % 60);
    else
        snprintf(phrase.text, sizeof phrase.text, "%ld d %ld h", hours / 24, hours % 24);
    return phrase;
}

void text_append(char *text, size_t size, const char *format, ...)
{
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
}

void print_json(json_t *value)
{
    json_dumpf(must(value), stdout, JSON_REAL_PRECISION(9));
    putchar('\n');
    json_decref(value);
}
