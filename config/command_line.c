#include "config/command_line.h"

#include <stdlib.h>
#include <string.h>

#include "config/arguments.h"
#include "config/options.h"
#include "config/spelling.h"
#include "config/text.h"
#include "config/unknown_options.h"
#include "config/values.h"
#include "gpu/pow/shallenge.h"

// Web pages print two hyphens as a long dash, and put no-break spaces between words. The word is not quoted,
// because a password may be part of it.
static bool check_pasted(const char *word, struct error *error)
{
    if (strncmp(word, "\u2013", 3) == 0 || strncmp(word, "\u2014", 3) == 0)
        return fail(error, "an argument starts with a long dash; type plain hyphens in its place");
    return text_check_plain(word, error) || fail(error, "an argument: %s", error->text);
}

static bool read_command_name(struct config *config, struct arguments *arguments, struct error *error)
{
    if (arguments_peek(arguments) && is_one_of(arguments_peek(arguments), "help version")) {
        config->help = is_one_of(*arguments->next++, "help");
        config->version = !config->help;
    }
    const char *name = arguments_peek(arguments);
    if (!name || argument_is_option(name))
        return true;
    arguments->next++;
    config->command_named = true;
    if (command_find(name, &config->command))
        return true;
    if (!check_pasted(name, error))
        return false;
    if (strpbrk(name, ":@"))
        return fail(error, "a pool's address needs -o before it; `adit --help` shows the form");
    struct spelling spelling = {.typed = name};
    for (enum command command = 0; command < COMMAND_COUNT; command++)
        spelling_offer(&spelling, command_name(command), command_name(command));
    const char *hint = spelling_hint(&spelling, "");
    return fail(error, "%.40s: unknown command%s", name, *hint ? hint : "; `adit --help` lists them");
}

static bool read_shallenge_name(struct config *config, const char *word, struct error *error)
{
    if (!shallenge_allows_name(word))
        return fail(error, "'%.40s' is not allowed: " SHALLENGE_RULE, word);
    return text_copy(config->name, sizeof config->name, word, error);
}

static bool read_rig_address(struct config *config, const char *word, struct error *error)
{
    if (config->rig_count == RIGS_MAX)
        return fail(error, "more than %d rigs", RIGS_MAX);
    struct address *rig = &config->rigs[config->rig_count++];
    if (!endpoint_read(word, rig, error))
        return fail(error, "rig %zu: %s", config->rig_count, error->text);
    if (!rig->port)
        rig->port = API_DEFAULT_PORT;
    return true;
}

static bool read_tune_action(struct config *config, const char *word, struct error *error)
{
    if (!is_one_of(word, "apply reset"))
        return fail(error, "`adit tune` takes apply or reset, and not '%.40s'", word);
    config->tune_action = is_one_of(word, "apply") ? TUNE_APPLY : TUNE_RESET;
    return true;
}

// A word is an argument that is neither an option nor an option's value.
static bool read_word(struct config *config, const char *word, const struct token *before,
                      struct error *error)
{
    if (!check_pasted(word, error))
        return false;
    if (config->command == COMMAND_SHALLENGE && !*config->name)
        return read_shallenge_name(config, word, error);
    if (config->command == COMMAND_STATUS)
        return read_rig_address(config, word, error);
    if (config->command == COMMAND_TUNE && !config->tune_action)
        return read_tune_action(config, word, error);
    if (before->option && (before->option->traits & (SECRET | HAS_LOGIN | GIVES_USER)))
        return fail(error, "%s: takes one value; put one that has spaces in quotes", before->written);
    if (command_find(word, &(enum command){0}))
        return fail(error, "%s: the command must be the first argument", word);
    if (strpbrk(word, ":@"))
        return fail(error, "an address needs an option before it, such as -o or --api");
    return fail(error, "'%.40s' belongs to no option; `adit %s --help` lists them", word,
                command_name(config->command));
}

static bool continues_list(const struct config *config, const struct option_spec *option, const char *item)
{
    // `adit shallenge -d 0 42` names the entrant 42.
    if (!item || !*item || (config->command == COMMAND_SHALLENGE && !*config->name))
        return false;
    if (option->traits & PER_CARD)
        return strchr(DIGITS "+*_,", item[*item == '-']) && item[*item == '-'];
    return !argument_is_option(item) && !command_find(item, &(enum command){0}) &&
           !is_one_of(item, "apply reset");
}

// Joins the items of `--devices 0 2 4` with spaces. The caller frees the result.
static char *gather_value(const struct config *config, const struct token *token, struct arguments *arguments)
{
    char *value = must(strdup(token->value ? token->value : "on"));
    while ((token->option->traits & SPACED_LIST) &&
           continues_list(config, token->option, arguments_peek(arguments))) {
        const char *item = *arguments->next++;
        value = must(realloc(value, strlen(value) + strlen(item) + 2));
        sprintf(value + strlen(value), " %s", item);
    }
    return value;
}

static void read_unknown_option(struct draft *draft, const char *written)
{
    struct error error;
    if (!check_pasted(written, &error))
        draft_mistake(draft, "%s", error.text);
    else if (strcmp(written, "-P") == 0)
        draft_mistake(draft, "-P: unknown option; did you mean -o, the pool, or -p, the password?");
    else
        unknown_option_report(draft, written + strspn(written, "-"), "--", written);
}

static void read_option(struct draft *draft, const struct token *token, struct arguments *arguments)
{
    const struct option_spec *option = token->option;
    const char *place = token->written, *command = command_name(draft->config->command);
    if (!option) {
        read_unknown_option(draft, place);
        // Another miner's option may have a number for each card, as in `--color 0 1`.
        for (const char *item; token->value && (item = arguments_peek(arguments)) && strspn(item, DIGITS);)
            arguments->next++;
    } else if (!option_serves(option, draft->config->command)) {
        draft_mistake(draft, "%s: not an option of `adit %s`; `adit %s --help` lists them", place, command,
                      command);
    } else if (option->argument && !token->value) {
        draft_mistake(draft, "%s: needs a value, as in --%s %s", place, option->name, option->argument);
    } else {
        if (option->traits & OPENS_POOL)
            draft_begin_pool(draft, FROM_COMMAND_LINE, place);
        char *value = gather_value(draft->config, token, arguments);
        draft_add(draft, FROM_COMMAND_LINE, option, value, place, NULL);
        free(value);
    }
}

bool command_line_read(struct draft *draft, int argc, char *const argv[], struct error *error)
{
    struct config *config = draft->config;
    struct arguments arguments = arguments_of(argc, argv);
    if (!read_command_name(config, &arguments, error))
        return false;

    // Whoever asks for help gets it, whatever else is wrong with the line.
    struct token token, before = {0};
    for (struct arguments ahead = arguments; arguments_take(&ahead, &token);) {
        config->help |= token.option == option_of_letter('h');
        config->version |= token.option == option_of_letter('V');
    }
    if (config->help || config->version)
        return true;

    // The words between a mistake and the next option are passed over. They belong to that mistake, and may
    // be pieces of a password.
    size_t mistakes_before_option = 0;
    for (; arguments_take(&arguments, &token); before = token)
        if (*token.written) {
            mistakes_before_option = draft->mistake_count;
            read_option(draft, &token, &arguments);
        } else if (draft->mistake_count == mistakes_before_option &&
                   !read_word(config, token.value, &before, error)) {
            draft_mistake(draft, "%s", error->text);
        }
    return true;
}
