#include "stratum/secrets.h"

#include <ctype.h>
#include <jansson.h>
#include <locale.h>
#include <sodium.h>
#include <stdlib.h>
#include <wctype.h>

#include "gpu/base/bytes.h"
#include "gpu/base/error.h"

enum {
    PART_MIN = 6,      // this many bytes of a secret in a row are hidden, wherever they stand
    IN_A_WORD_MIN = 4, // a shorter secret is hidden only as a word of its own, or no text would be left
    ESCAPE_BYTES_MAX = 4,
    ESCAPE_LAYERS_MAX = 4, // a pool's JSON may quote adit's JSON, and each escapes it again
};

// One way to read the text: its bytes in lower case, and for each where in the text it came from.
struct reading {
    char *bytes;
    size_t size;
    struct span {
        size_t from, to;
    } * spans;
};

// JSON's \uXXXX, or a pair of them. Returns its length in the text, or 0.
static size_t read_unicode_escape(const char *text, char bytes[ESCAPE_BYTES_MAX + 1])
{
    size_t length = tolower((unsigned char)text[2]) == 'd' && strchr("89abAB", text[3]) ? 12 : 6;
    char quoted[16];
    snprintf(quoted, sizeof quoted, "\"%.*s\"", (int)length, text);
    json_t *string = json_loads(quoted, JSON_DECODE_ANY, NULL);
    bool valid = json_string_length(string) > 0 && json_string_length(string) <= ESCAPE_BYTES_MAX;
    if (valid)
        memcpy(bytes, json_string_value(string), json_string_length(string));
    json_decref(string);
    return valid ? length : 0;
}

// Decodes the escape that `text` starts with into `bytes`, which are zeros. Returns its length, or 0 for
// none.
static size_t read_escape(const char *text, char bytes[ESCAPE_BYTES_MAX + 1])
{
    static const char *const named[][2] = {
        {"\\\"", "\""}, {"\\'", "'"},  {"\\\\", "\\"},   {"\\/", "/"},   {"\\t", "\t"},   {"&amp;", "&"},
        {"&lt;", "<"},  {"&gt;", ">"}, {"&quot;", "\""}, {"&#39;", "'"}, {"&#x27;", "'"},
    };
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (strncmp(text, named[i][0], strlen(named[i][0])) == 0) {
            *bytes = *named[i][1];
            return strlen(named[i][0]);
        }
    if (strncmp(text, "\\u", 2) == 0)
        return read_unicode_escape(text, bytes);
    size_t mark = *text == '%' ? 1 : strncmp(text, "\\x", 2) == 0 ? 2 : 0;
    char digits[3];
    snprintf(digits, sizeof digits, "%.2s", text + mark);
    return mark && hex_decode_exactly(digits, (uint8_t *)bytes, 1) ? mark + 2 : 0;
}

// A space and a plus count as the same, since URLs write one for the other.
static char fold(char byte)
{
    return byte == '+' ? ' ' : (char)tolower((unsigned char)byte);
}

static struct reading read_text(const char *text, size_t size)
{
    struct reading reading = {must(calloc(size + 1, 1)), size, must(calloc(size + 1, sizeof(struct span)))};
    for (size_t at = 0; at < size; at++) {
        reading.bytes[at] = fold(text[at]);
        reading.spans[at] = (struct span){at, at + 1};
    }
    return reading;
}

// Decodes one layer of escapes in place, which works because no escape is shorter than what it stands for.
// Returns whether there was any.
static bool decode_escapes(struct reading *reading)
{
    size_t size = reading->size;
    reading->size = 0;
    for (size_t at = 0, length; at < size; at += length) {
        char bytes[ESCAPE_BYTES_MAX + 1] = "";
        if (!(length = read_escape(reading->bytes + at, bytes))) {
            bytes[0] = reading->bytes[at];
            length = 1;
        }
        struct span span = {reading->spans[at].from, reading->spans[at + length - 1].to};
        for (const char *byte = bytes; *byte; byte++) {
            reading->bytes[reading->size] = fold(*byte);
            reading->spans[reading->size++] = span;
        }
    }
    reading->bytes[reading->size] = '\0';
    return reading->size < size;
}

// Marks each place of the text that holds `part_min` bytes in a row of `form`, or all of a shorter one.
static void mark_form(const struct reading *reading, char *form, size_t part_min, bool *hidden)
{
    size_t size = strlen(form), part = LESSER(size, part_min);
    for (size_t i = 0; i < size; i++)
        form[i] = fold(form[i]);
    for (size_t at = 0; part > 0 && at + part <= reading->size; at++) {
        const char *here = reading->bytes + at;
        bool in_a_word = (at > 0 && isalnum((unsigned char)here[-1])) || isalnum((unsigned char)here[part]);
        if (memmem(form, size, here, part) && (part >= IN_A_WORD_MIN || !in_a_word))
            for (size_t i = reading->spans[at].from; i < reading->spans[at + part - 1].to; i++)
                hidden[i] = true;
    }
}

static bool has_non_ascii(const char *text)
{
    while (*text && isascii(*text))
        text++;
    return *text;
}

// For letters outside ASCII, which `fold` leaves as they are. adit itself runs in the C locale, which knows
// none.
static void mark_in_both_cases(const struct reading *reading, const char *secret, bool *hidden)
{
    locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    if (!unicode)
        return;
    locale_t before = uselocale(unicode);
    wchar_t letters[LOGIN_SIZE];
    char forms[2][2 * LOGIN_SIZE] = {""};
    size_t count = mbstowcs(letters, secret, LOGIN_SIZE);
    for (int upper = 0; upper < 2 && count < LOGIN_SIZE; upper++) {
        for (size_t i = 0; i < count; i++)
            letters[i] = (wchar_t)(upper ? towupper : towlower)((wint_t)letters[i]);
        wcstombs(forms[upper], letters, sizeof *forms - 1);
    }
    uselocale(before);
    freelocale(unicode);
    mark_form(reading, forms[0], PART_MIN, hidden);
    mark_form(reading, forms[1], PART_MIN, hidden);
}

static void mark_secret(const struct reading *reading, const char *secret, bool *hidden)
{
    size_t size = strlen(secret);
    char form[HEX_SIZE(LOGIN_SIZE)];
    mark_form(reading, memcpy(form, secret, size + 1), PART_MIN, hidden);
    if (has_non_ascii(secret))
        mark_in_both_cases(reading, secret, hidden);
    if (size < IN_A_WORD_MIN)
        return;
    mark_form(reading, hex_encode(form, (const uint8_t *)secret, size), 2 * PART_MIN, hidden);
    // Base64 codes three bytes at a time, and the secret may begin at any of the three.
    for (size_t skipped = 0; skipped < 3 && skipped + 3 <= size; skipped++) {
        sodium_bin2base64(form, sizeof form, (const uint8_t *)secret + skipped, (size - skipped) / 3 * 3,
                          sodium_base64_VARIANT_ORIGINAL_NO_PADDING);
        mark_form(reading, form, PART_MIN * 4 / 3, hidden);
    }
}

static const char *after_semicolon(const char *text)
{
    const char *semicolon = strchr(text, ';');
    return semicolon ? semicolon + 1 : "";
}

void secrets_hide(const struct pool_settings *pool, const char *text, char *shown, size_t capacity)
{
    // "x" is the customary stand-in for no password.
    const char *secrets[] = {strcmp(pool->password, "x") == 0 ? "" : pool->password,
                             pool->user_is_key ? pool->user : after_semicolon(pool->user),
                             after_semicolon(pool->worker)};
    size_t size = strnlen(text, 2 * capacity), length = 0; // reads on, to see a secret that the end cuts
    bool *hidden = must(calloc(size + 1, sizeof *hidden));
    struct reading reading = read_text(text, size);
    unsigned layers = 0;
    do {
        for (size_t i = 0; i < COUNT_OF(secrets); i++)
            mark_secret(&reading, secrets[i], hidden);
    } while (layers++ < ESCAPE_LAYERS_MAX && decode_escapes(&reading));
    free(reading.bytes);
    free(reading.spans);
    for (size_t at = 0; at < size; at++) {
        size_t copies = !hidden[at] ? 1 : at > 0 && hidden[at - 1] ? 0 : 3;
        for (; copies > 0 && length + 1 < capacity; copies--)
            shown[length++] = (char)(hidden[at] ? '*' : text[at]);
    }
    shown[length] = '\0';
    free(hidden);
}
