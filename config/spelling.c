#include "config/spelling.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "gpu/base/error.h"

enum { COMPARED_MAX = 40 };

static bool alike(char a, char b)
{
    return (a == '_' ? '-' : tolower((unsigned char)a)) == (b == '_' ? '-' : tolower((unsigned char)b));
}

// The number of edits that turn one word into the other. Swapping two neighbours counts as one.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t edits[COMPARED_MAX + 1][COMPARED_MAX + 1];
    a_length = LESSER(a_length, COMPARED_MAX);
    b_length = LESSER(b_length, COMPARED_MAX);
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            size_t least = i + j;
            if (i && j) {
                least = LESSER(edits[i - 1][j], edits[i][j - 1]) + 1;
                least = LESSER(least, edits[i - 1][j - 1] + !alike(a[i - 1], b[j - 1]));
            }
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]))
                least = LESSER(least, edits[i - 2][j - 2] + 1);
            edits[i][j] = least;
        }
    return edits[a_length][b_length];
}

static const char *next_word(const char *words)
{
    words += strcspn(words, " ");
    return words + strspn(words, " ");
}

void spelling_offer(struct spelling *spelling, const char *words, const char *meaning)
{
    size_t typed_length = strlen(spelling->typed);
    for (; words && *words; words = next_word(words)) {
        size_t length = strcspn(words, " ");
        size_t distance = edit_distance(spelling->typed, typed_length, words, length);
        // People shorten words: "report" is nearer to "report-every" than to "port".
        if (typed_length >= 3 && typed_length < length &&
            edit_distance(spelling->typed, typed_length, words, typed_length) == 0)
            distance = 1;
        if (!spelling->nearest || distance < spelling->distance) {
            spelling->nearest = meaning;
            spelling->distance = distance;
        }
    }
}

const char *spelling_hint(struct spelling *spelling, const char *prefix)
{
    // One slip in a short word, or two in a long one. Beyond that, a hint is more often wrong than right.
    size_t length = strlen(spelling->typed), slips_max = length < 3 ? 0 : length < 10 ? 1 : 2;
    if (spelling->nearest && spelling->distance <= slips_max)
        snprintf(spelling->hint, sizeof spelling->hint, "; did you mean %s%s?", prefix, spelling->nearest);
    return spelling->hint;
}

bool spelled_as(const char *name, size_t length, const char *words)
{
    for (; words && *words; words = next_word(words)) {
        if (strcspn(words, " ") != length)
            continue;
        size_t same = 0;
        while (same < length && alike(name[same], words[same]))
            same++;
        if (same == length)
            return true;
    }
    return false;
}
