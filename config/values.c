#include "config/values.h"

#include <stdlib.h>
#include <string.h>

#include "config/text.h"
#include "config/url.h"
#include "gpu/base/bytes.h"

bool read_text(const struct option_spec *option, const char *text, void *field, struct error *error)
{
    return ((option->traits & IS_PATH) || text_check_line(text, error)) &&
           text_copy(field, option->size, text, error);
}

bool read_switch(const struct option_spec *option, const char *text, void *field, struct error *error)
{
    (void)option;
    return text_is_switch(text, field) || fail(error, "'%.40s' is neither on nor off", text);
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
    const char *end = text_scan_number(text, 10, number);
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

bool endpoint_read(const char *text, struct address *address, struct error *error)
{
    char whole[ADDRESS_TEXT_SIZE];
    if (!text[strspn(text, DIGITS)]) {
        snprintf(whole, sizeof whole, "127.0.0.1:%s", text);
        text = whole;
    }
    struct url url;
    if (!url_read(text, &url, error))
        return false;
    if (*url.user || url.has_password || (*url.scheme && !is_one_of(url.scheme, "http")))
        return fail(error, "takes ADDRESS:PORT, as in " API_DEFAULT_TEXT);
    *address = url.address;
    return !is_one_of(address->host, "localhost") || text_copy(address->host, HOST_SIZE, "127.0.0.1", error);
}

bool read_api(const struct option_spec *option, const char *text, void *field, struct error *error)
{
    (void)option;
    struct address *address = field;
    bool on = false;
    if ((!*text || text_is_switch(text, &on)) && !on) {
        memset(address, 0, sizeof *address);
        return true;
    }
    if (!endpoint_read(on ? API_DEFAULT_TEXT : text, address, error))
        return false;
    return address->port || fail(error, "takes ADDRESS:PORT, as in " API_DEFAULT_TEXT);
}

bool read_devices(const struct option_spec *option, const char *text, void *field, struct error *error)
{
    (void)option;
    struct config *config = field;
    return device_choices_read(text, config->devices, &config->device_count, error);
}
