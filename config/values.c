#include "config/values.h"

#include <ctype.h>
#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "config/url.h"
#include "gpu/base/bytes.h"

const char *value_scan_number(const char *text, int base, uint64_t *number)
{
    char *end;
    size_t digits = strspn(text, base == 16 ? "0123456789abcdefABCDEF" : "0123456789");
    errno = 0;
    *number = strtoull(text, &end, base);
    return digits && end == text + digits && !errno ? end : NULL;
}

bool value_is_switch(const char *text, bool *on)
{
    *on = is_one_of(text, "on yes true 1");
    return *on || is_one_of(text, "off no false 0");
}

bool value_is_text(const char *text, struct error *error)
{
    for (const char *c = text; *c; c++)
        if (iscntrl((unsigned char)*c))
            return fail(error, "holds a tab, a line break or another control character");
    json_t *string = json_string(text);
    bool valid = string != NULL;
    json_decref(string);
    return valid || fail(error, "UTF-8 text is expected");
}

bool value_copy(char *field, size_t size, const char *text, struct error *error)
{
    if (strlen(text) >= size)
        return fail(error, "is longer than %zu bytes", size - 1);
    // The zeros after the end let settings be compared as bytes.
    strncpy(field, text, size);
    return true;
}

char *value_load_file(const char *path, size_t limit, size_t *size, struct error *error)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        fail(error, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    char *text = must(calloc(limit + 2, 1));
    *size = fread(text, 1, limit + 1, file);
    bool good = ferror(file) ? fail(error, "cannot read %s: %s", path, strerror(errno))
                             : *size <= limit || fail(error, "%s is larger than %zu bytes", path, limit);
    fclose(file);
    if (!good) {
        free(text);
        return NULL;
    }
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0) {
        *size -= 3;
        memmove(text, text + 3, *size + 1);
    }
    return text;
}

bool read_text(const struct option_spec *option, const char *text, void *field, struct error *error)
{
    return ((option->traits & IS_PATH) || value_is_text(text, error)) &&
           value_copy(field, option->size, text, error);
}

bool read_switch(const struct option_spec *option, const char *text, void *field, struct error *error)
{
    (void)option;
    return value_is_switch(text, field) || fail(error, "'%.40s' is neither on nor off", text);
}

bool read_inverted_switch(const struct option_spec *option, const char *text, void *field,
                          struct error *error)
{
    bool on, known = read_switch(option, text, &on, error);
    *(bool *)field = !on;
    return known;
}

bool read_number(const struct option_spec *option, const char *text, void *field, struct error *error)
{
    uint64_t *number = field;
    const char *end = value_scan_number(text, 10, number);
    if (!end || *end || *number < (uint64_t)option->least || *number > (uint64_t)option->most)
        return fail(error, "'%.40s' is not a whole number from %.0f to %.0f", text, option->least,
                    option->most);
    return true;
}

bool read_seconds(const struct option_spec *option, const char *text, void *field, struct error *error)
{
    char *end;
    double *seconds = field;
    *seconds = strtod(text, &end);
    if (*end || text[strspn(text, "0123456789.")] || *seconds < option->least || *seconds > option->most)
        return fail(error, "'%.40s' is not a number of seconds from %g to %.0f, such as 30 or 0.5", text,
                    option->least, option->most);
    return true;
}

bool read_hex_argument(const struct option_spec *option, const char *text, void *field, struct error *error)
{
    struct hex_argument *hex = field;
    text += strncasecmp(text, "0x", 2) == 0 ? 2 : 0;
    hex->size = strlen(text) / 2;
    if (option->most > 0 && hex->size > (size_t)option->most)
        return fail(error, "is longer than %.0f bytes", option->most);
    if (!hex_is_digits(text) || strlen(text) % 2)
        return fail(error, "takes hex digits, two for each byte");
    return hex->size > sizeof hex->bytes || hex_decode_exactly(text, hex->bytes, hex->size);
}

bool read_log_format(const struct option_spec *option, const char *text, void *field, struct error *error)
{
    *(enum log_format *)field = is_one_of(text, "json") ? LOG_FORMAT_JSON : LOG_FORMAT_TEXT;
    return is_one_of(text, "text json") || fail(error, "'%.40s' is not %s", text, option->help);
}

bool read_api(const struct option_spec *option, const char *text, void *field, struct error *error)
{
    (void)option;
    struct address *address = field;
    bool on = false;
    if ((!*text || value_is_switch(text, &on)) && !on) {
        memset(address, 0, sizeof *address);
        return true;
    }
    // A port alone, as other miners take it, stays on loopback.
    char whole[ADDRESS_TEXT_SIZE];
    if (!on && !text[strspn(text, "0123456789")]) {
        snprintf(whole, sizeof whole, "127.0.0.1:%s", text);
        text = whole;
    }
    struct url url;
    if (!url_read(on ? API_DEFAULT_TEXT : text, &url, error))
        return false;
    if (!url.address.port || *url.user || url.has_password || (*url.scheme && !is_one_of(url.scheme, "http")))
        return fail(error, "takes ADDRESS:PORT, as in " API_DEFAULT_TEXT);
    *address = url.address;
    return !is_one_of(address->host, "localhost") || value_copy(address->host, HOST_SIZE, "127.0.0.1", error);
}
