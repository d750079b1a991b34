#include "stratum/dialects/refusal.h"

#include <fnmatch.h>
#include <string.h>

#include "gpu/base/error.h"

enum { WORDS_SIZE = 256 };

// Extended shell patterns for the text as split_words leaves it. The first that matches holds.
static const struct {
    enum refusal refusal;
    const char *pattern;
} readings[] = {
    {REFUSAL_METHOD, "* @(unsupported|unimplemented|not supported|not implemented|protocol mismatch) *"},
    {REFUSAL_METHOD, "* @(method *not found|@(unknown|invalid|illegal) @(method|request|command)) *"},
    {REFUSAL_LOGIN, "* @(session|login|account|subscription|token|key) ?(has |is )expired *"},
    {REFUSAL_STALE, "* @(stale|expired|outdated|obsolete|too late|too old) *"},
    {REFUSAL_STALE, "* @(job|jobid|work|block) *@(not found|not exist|no longer) *"},
    {REFUSAL_STALE, "* @(unknown|invalid|old|no such) @(job|jobid) *"},
    {REFUSAL_STALE, "* @(unknown work|job ?(id )?(is )@(unknown|invalid)) *"},
    {REFUSAL_OTHER, "* duplicate*"},
    {REFUSAL_LOGIN, "* @(unauthori[sz]ed|login|address|wallet|account|user|username|blacklisted|banned) *"},
    {REFUSAL_WRONG_HASH, "* @(low diff*|difficulty too low|above target|high hash|mix|mixhash) *"},
    {REFUSAL_WRONG_HASH, "* @(invalid|bad|incorrect|wrong) @(share|solution|hash|pow|proof|result) *"},
    {REFUSAL_BARE, " @(rejected|share rejected|invalid) "},
};

static bool is_lower(char letter)
{
    return letter >= 'a' && letter <= 'z';
}

// Leaves only the words, in lower case and with a space on either side of each: "JobNotFound: '1'" becomes
// " job not found ".
static void split_words(const char *text, char words[WORDS_SIZE])
{
    size_t size = 0;
    words[size++] = ' ';
    for (char before = '\0'; *text && size < WORDS_SIZE - 4; before = *text++) {
        bool capital = *text >= 'A' && *text <= 'Z', letter = capital || is_lower(*text);
        if ((!letter || (capital && is_lower(before))) && words[size - 1] != ' ')
            words[size++] = ' ';
        if (letter)
            words[size++] = (char)(capital ? *text - 'A' + 'a' : *text);
    }
    if (words[size - 1] != ' ')
        words[size++] = ' ';
    words[size] = '\0';
}

enum refusal refusal_read(const char *text, enum refusal by_code)
{
    if (!text || !*text)
        return by_code;
    char words[WORDS_SIZE];
    split_words(text, words);
    for (size_t i = 0; i < COUNT_OF(readings); i++)
        if (fnmatch(readings[i].pattern, words, FNM_EXTMATCH) == 0)
            return readings[i].refusal;
    return by_code == REFUSAL_BARE ? REFUSAL_OTHER : by_code;
}
