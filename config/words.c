#include "config/words.h"

#include <string.h>

#include "config/text.h"
#include "config/values.h"

static const char blanks[] = " \t";

bool words_split(char *text, char *words[WORDS_MAX + 1], struct error *error)
{
    size_t count = 0;
    for (text += strspn(text, blanks); *text; text += strspn(text, blanks)) {
        if (count == WORDS_MAX)
            return fail(error, "the command has more than %d words", WORDS_MAX);
        char *out = words[count++] = text, quote = '\0';
        for (; *text && (quote || !strchr(blanks, *text)); text++)
            if (*text == quote)
                quote = '\0';
            else if (!quote && strchr("'\"", *text))
                quote = *text;
            else if (!quote && strchr("|&;<>`$", *text))
                return fail(error,
                            "the command runs without a shell, so its %c would do nothing: put it in a "
                            "script, or write sh -c '...'",
                            *text);
            else
                *out++ = *text;
        if (quote)
            return fail(error, "the command has a %c that is not closed", quote);
        text += *text != '\0';
        *out = '\0';
    }
    words[count] = NULL;
    return count > 0 || fail(error, "the command is empty");
}

bool read_command(const struct option_spec *option, const char *text, void *field, struct error *error)
{
    char copy[PATH_SIZE], *words[WORDS_MAX + 1];
    return read_text(option, text, field, error) &&
           (!*text || (text_copy(copy, sizeof copy, text, error) && words_split(copy, words, error)));
}
