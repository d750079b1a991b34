#include "config/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/base/utf8.h"
#include "gpu/pow/algo.h"

static const struct {
    uint32_t first, last;
    const char *name;
} pasted_characters[] = {
    {0x0080, 0x009f, "a control character"},
    {0x00a0, 0x00a0, "a no-break space"},
    {0x00ab, 0x00ab, "a smart quote"},
    {0x00ad, 0x00ad, "a soft hyphen"},
    {0x00b4, 0x00b4, "an accent used as a quote"},
    {0x00bb, 0x00bb, "a smart quote"},
    {0x00d7, 0x00d7, "a multiplication sign in place of an x"},
    {0x034f, 0x034f, "an invisible character"},
    {0x061c, 0x061c, "an invisible direction mark"},
    {0x115f, 0x1160, "an invisible character"},
    {0x1680, 0x1680, "a typographic space"},
    {0x180e, 0x180e, "a zero-width space"},
    {0x2000, 0x200a, "a typographic space"},
    {0x200b, 0x200b, "a zero-width space"},
    {0x200c, 0x200d, "a zero-width joiner"},
    {0x200e, 0x200f, "an invisible direction mark"},
    {0x2010, 0x2015, "a long dash"},
    {0x2018, 0x201f, "a smart quote"},
    {0x2026, 0x2026, "an ellipsis, so it was probably shortened for display"},
    {0x2028, 0x2029, "a line break"},
    {0x202a, 0x202e, "an invisible direction mark"},
    {0x202f, 0x202f, "a no-break space"},
    {0x2032, 0x203a, "a smart quote"},
    {0x205f, 0x205f, "a typographic space"},
    {0x2060, 0x206f, "an invisible character"},
    {0x2212, 0x2212, "a typographic minus sign"},
    {0x2800, 0x2800, "an invisible character"},
    {0x3000, 0x3000, "a full-width space"},
    {0x3002, 0x3002, "a full-width dot"},
    {0x300c, 0x300f, "a smart quote"},
    {0x3164, 0x3164, "an invisible character"},
    {0xfe00, 0xfe0f, "an invisible character"},
    {0xfeff, 0xfeff, "a zero-width no-break space"},
    {0xff01, 0xff5e, "a full-width letter, digit or sign"},
    {0xfff9, 0xfffd, "the mark of a damaged character"},
    {0xe0000, 0xe01ef, "an invisible character"},
};

const char *text_scan_number(const char *text, int base, uint64_t *number)
{
    char *end;
    size_t digits = strspn(text, base == 16 ? DIGITS "abcdefABCDEF" : DIGITS);
    errno = 0;
    *number = strtoull(text, &end, base);
    return digits && end == text + digits && !errno ? end : NULL;
}

bool text_is_switch(const char *text, bool *on)
{
    *on = is_one_of(text, "on yes true 1");
    return *on || is_one_of(text, "off no false 0");
}

bool text_check_line(const char *text, struct error *error)
{
    uint32_t code;
    for (size_t size; (size = utf8_decode(text, &code)); text += size)
        if (code < ' ' || code == 0x7f)
            return fail(error, "holds a tab, a line break or another control character (U+%04X)", code);
    return !*text || fail(error, "UTF-8 text is expected");
}

bool text_check_plain(const char *text, struct error *error)
{
    if (!text_check_line(text, error))
        return false;
    uint32_t code;
    for (size_t size, place = 1; (size = utf8_decode(text, &code)); text += size, place++)
        for (size_t i = 0; i < COUNT_OF(pasted_characters); i++)
            if (code >= pasted_characters[i].first && code <= pasted_characters[i].last)
                return fail(error, "character %zu is U+%04X, %s; delete it, or type the value by hand", place,
                            code, pasted_characters[i].name);
    return true;
}

bool text_copy(char *field, size_t size, const char *text, struct error *error)
{
    if (strlen(text) >= size)
        return fail(error, "is longer than %zu bytes", size - 1);
    // strncpy fills the rest with zeros, which lets settings be compared as bytes.
    strncpy(field, text, size);
    return true;
}
