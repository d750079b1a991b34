#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "config/devices.h"
#include "config/draft.h"
#include "config/spelling.h"
#include "config/url.h"
#include "config/values.h"
#include "gpu/pow/shallenge.h"

// getopt would do, but it keeps state, prints, and knows neither `--tls off` nor `--devices 0 2 4`.
struct arguments {
    char *const *next, *const *end;
    bool past_options; // after "--"
};

// An option with its value, or a word by itself.
struct token {
    char written[64]; // the option as typed, without its value; empty for a word
    const struct option_spec *option;
    char *value; // points into the arguments; NULL for none
};

static const char *peek(const struct arguments *arguments)
{
    return arguments->next < arguments->end ? *arguments->next : NULL;
}

static bool looks_like_option(const char *text)
{
    return text[0] == '-' && text[1];
}

// Some miners write long names with one hyphen, so -pool is tried as a name before it is -p with "ool".
static struct token split_option(char *text)
{
    struct token token = {0};
    bool long_form = text[1] == '-';
    size_t hyphens = long_form ? 2 : 1, length = strcspn(text, "=");
    token.option = option_find(text + hyphens, length - hyphens);
    if (!token.option && !long_form && !spelled_as(text + 1, length - 1, "pl")) {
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
    return looks_like_option(text) && (text[1] == '-' ? option_find(text + 2, strcspn(text + 2, "=")) != NULL
                                                      : !text[2] && option_of_letter(text[1]));
}

static bool takes_as_value(const struct option_spec *option, const char *text)
{
    if (!option)
        return !looks_like_option(text);
    return option->argument ? !is_known_option(text) : value_is_switch(text, &(bool){false});
}

static bool next_token(struct arguments *arguments, struct token *token)
{
    if (peek(arguments) && !arguments->past_options && strcmp(peek(arguments), "--") == 0) {
        arguments->past_options = true;
        arguments->next++;
    }
    if (!peek(arguments))
        return false;
    char *text = *arguments->next++;
    if (arguments->past_options || !looks_like_option(text)) {
        *token = (struct token){.value = text};
        return true;
    }
    *token = split_option(text);
    if (!token->value && peek(arguments) && takes_as_value(token->option, peek(arguments)))
        token->value = *arguments->next++;
    return true;
}

static bool find_command(const char *name, enum command *found)
{
    for (enum command command = 0; command < COMMAND_COUNT; command++)
        if (spelled_as(name, strlen(name), command_name(command))) {
            *found = command;
            return true;
        }
    return false;
}

// Web pages print two hyphens as an en dash or an em dash. The word is not quoted: a password may follow.
static bool check_dash(const char *word, struct error *error)
{
    return (strncmp(word, "\u2013", 3) != 0 && strncmp(word, "\u2014", 3) != 0) ||
           fail(error, "an argument starts with a long dash; type plain hyphens in its place");
}

static bool read_command(struct config *config, struct arguments *arguments, struct error *error)
{
    if (peek(arguments) && is_one_of(peek(arguments), "help version")) {
        config->help = is_one_of(*arguments->next++, "help");
        config->version = !config->help;
    }
    const char *name = peek(arguments);
    if (!name || looks_like_option(name))
        return true;
    arguments->next++;
    config->command_named = true;
    if (find_command(name, &config->command))
        return true;
    if (!check_dash(name, error))
        return false;
    if (strpbrk(name, ":@"))
        return fail(error, "a pool's address needs -o before it; `adit --help` shows the form");
    struct spelling spelling = {.typed = name};
    for (enum command command = 0; command < COMMAND_COUNT; command++)
        spelling_offer(&spelling, command_name(command), command_name(command));
    return fail(error, "%.40s: unknown command%s", name, spelling_hint(&spelling, ""));
}

static bool read_word(struct config *config, const char *word, const struct token *before,
                      struct error *error)
{
    if (!check_dash(word, error))
        return false;
    if (config->command == COMMAND_SHALLENGE && !*config->name)
        return shallenge_allows_name(word) ? value_copy(config->name, sizeof config->name, word, error)
                                           : fail(error, "'%.40s' is not allowed: " SHALLENGE_RULE, word);
    if (before->option && (before->option->traits & (SECRET | HAS_LOGIN | IS_USER)))
        return fail(error, "%s: takes one value; put one that has spaces in quotes", before->written);
    if (find_command(word, &(enum command){0}))
        return fail(error, "%s: the command must be the first argument", word);
    if (strpbrk(word, ":@"))
        return fail(error, "an address needs an option before it, such as -o or --api");
    return fail(error, "'%.40s' belongs to no option; `adit %s --help` lists them", word,
                command_name(config->command));
}

// The caller frees the list.
static char *gather_list(const char *first, struct arguments *arguments)
{
    char *list = must(strdup(first));
    for (const char *item; (item = peek(arguments)); arguments->next++) {
        if (!strchr(item, ',') && !device_choice_read(item, &(struct device_choice){0}))
            break;
        list = must(realloc(list, strlen(list) + strlen(item) + 2));
        sprintf(list + strlen(list), ",%s", item);
    }
    return list;
}

static bool read_option(struct draft *draft, const struct token *token, struct arguments *arguments,
                        struct error *error)
{
    const struct option_spec *option = token->option;
    const char *place = token->written, *command = command_name(draft->config->command);
    if (strcmp(place, "-P") == 0)
        return fail(error, "-P: unknown option; did you mean -o, the pool, or -p, the password?");
    if (!option) {
        // A rig has a value for each card: `--pl 70 70 80`.
        while (token->value && peek(arguments) && isdigit((unsigned char)*peek(arguments)))
            arguments->next++;
        return draft_skip_unknown(draft, place + strspn(place, "-"), "--", place, error);
    }
    if (!option_serves(option, draft->config->command))
        return fail(error, "%s: not an option of `adit %s`; `adit %s --help` lists them", place, command,
                    command);
    if (option->argument && !token->value)
        return fail(error, "%s: needs a value, as in --%s %s", place, option->name, option->argument);
    if ((option->traits & OPENS_POOL) && !draft_begin_pool(draft, FROM_COMMAND_LINE, place, error))
        return false;

    // `adit shallenge -d 0 42` names the entrant 42.
    bool spaced = (option->traits & SPACED_LIST) && token->value &&
                  (draft->config->command != COMMAND_SHALLENGE || *draft->config->name);
    char *list = spaced ? gather_list(token->value, arguments) : NULL;
    bool added = draft_add(draft, FROM_COMMAND_LINE, option,
                           list           ? list
                           : token->value ? token->value
                                          : "on",
                           place, error);
    free(list);
    return added;
}

bool draft_read_command_line(struct draft *draft, int argc, char *const argv[], struct error *error)
{
    struct config *config = draft->config;
    struct arguments arguments = {.next = argv + (argc > 0), .end = argv + argc};
    if (!read_command(config, &arguments, error))
        return false;

    // Whoever asks for help gets it, whatever else is wrong with the line.
    struct token token, before = {0};
    for (struct arguments ahead = arguments; next_token(&ahead, &token);) {
        config->help |= token.option == option_of_letter('h');
        config->version |= token.option == option_of_letter('V');
    }
    if (config->help || config->version)
        return true;

    for (; next_token(&arguments, &token); before = token)
        if (!(*token.written ? read_option(draft, &token, &arguments, error)
                             : read_word(config, token.value, &before, error)))
            return false;
    return true;
}

static char **copy_arguments(int argc, char *const argv[])
{
    size_t size = (argc + 1) * sizeof(char *);
    for (int i = 0; i < argc; i++)
        size += strlen(argv[i]) + 1;
    char **copy = must(calloc(size, 1)), *text = (char *)(copy + argc + 1);
    for (int i = 0; i < argc; i++) {
        copy[i] = text;
        text = stpcpy(text, argv[i]) + 1;
    }
    return copy;
}

char **config_hide_passwords(int argc, char *argv[])
{
    char **copy = copy_arguments(argc, argv);
    struct arguments arguments = {.next = argv + (argc > 0), .end = argv + argc};
    for (struct token token; next_token(&arguments, &token);) {
        unsigned traits = token.option && token.value ? token.option->traits : 0;
        size_t start = 0, length = 0;
        if (traits & HAS_LOGIN) {
            length = url_find_password(token.value, &start);
        } else if (traits & (SECRET | IS_USER)) {
            start = traits & SECRET ? 0 : config_public_length(token.value);
            length = strlen(token.value + start);
        }
        if (length)
            memset(token.value + start, '*', length);
    }
    return copy;
}
