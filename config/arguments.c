#include "config/arguments.h"

#include <string.h>

#include "config/options.h"
#include "config/text.h"

struct arguments arguments_of(int argc, char *const argv[])
{
    return (struct arguments){.next = argv + (argc > 0), .end = argv + argc};
}

const char *arguments_peek(const struct arguments *arguments)
{
    return arguments->next < arguments->end ? *arguments->next : NULL;
}

bool argument_is_option(const char *text)
{
    return text[0] == '-' && text[1];
}

// Some miners write long names with one hyphen. So -pool is first tried as a name, and only then as -p with
// the value "ool".
static struct token split_option(char *text)
{
    struct token token = {0};
    bool long_form = text[1] == '-';
    size_t hyphens = long_form ? 2 : 1, length = strcspn(text, "=");
    token.option = option_find(text + hyphens, length - hyphens);
    if (!token.option && !long_form) {
        token.option = option_of_letter(text[1]);
        if (token.option && token.option->argument)
            length = 2;
        else if (length > 2)
            token.option = NULL;
    }
    snprintf(token.written, sizeof token.written, "%.*s", (int)length, text);
    if (text[length])
        token.value = text + length + (text[length] == '=');
    return token;
}

static bool is_known_option(const char *text)
{
    return argument_is_option(text) && (text[1] == '-' ? option_find(text + 2, strcspn(text + 2, "=")) != NULL
                                                       : !text[2] && option_of_letter(text[1]));
}

static bool takes_as_value(const struct option_spec *option, const char *text)
{
    if (!option)
        return !argument_is_option(text);
    return option->argument ? !is_known_option(text) : text_is_switch(text, &(bool){false});
}

bool arguments_take(struct arguments *arguments, struct token *token)
{
    if (arguments_peek(arguments) && !arguments->past_options &&
        strcmp(arguments_peek(arguments), "--") == 0) {
        arguments->past_options = true;
        arguments->next++;
    }
    if (!arguments_peek(arguments))
        return false;
    char *text = *arguments->next++;
    if (arguments->past_options || !argument_is_option(text)) {
        *token = (struct token){.value = text};
        return true;
    }
    *token = split_option(text);
    if (!token->value && arguments_peek(arguments) &&
        takes_as_value(token->option, arguments_peek(arguments)))
        token->value = *arguments->next++;
    return true;
}
