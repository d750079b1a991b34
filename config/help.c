#include "config/help.h"

#include <string.h>

#include "config/coins.h"
#include "config/options.h"

enum { HELP_COLUMN = 33, PAGE_WIDTH = 100 };

static void print_option(const struct option_spec *option, FILE *out)
{
    int width = option->letter ? fprintf(out, "  -%c, ", option->letter) : fprintf(out, "      ");
    width += fprintf(out, "--%s %s", option->name, option->argument ? option->argument : "");
    fprintf(out, "%*s%s", GREATER(HELP_COLUMN - width, 1), "", option->help);
    if (option->fallback)
        fprintf(out, " (default %s)", option->fallback);
    fputc('\n', out);
}

static void print_options(enum command command, unsigned scope, const char *heading, FILE *out)
{
    const struct option_spec *option;
    for (size_t i = 0; (option = option_at(i)); i++)
        if (option_serves(option, command) && (option->traits & (PER_POOL | PER_CARD)) == scope) {
            fputs(heading, out);
            heading = "";
            print_option(option, out);
        }
}

static void print_listed(const char *word, int *column, FILE *out)
{
    if (*column + 1 + (int)strlen(word) > PAGE_WIDTH)
        *column = fprintf(out, "\n     ") - 1;
    *column += fprintf(out, " %s", word);
}

static void print_algos_and_coins(FILE *out)
{
    int column = fprintf(out, "\nALGO: beam") - 1;
    for (size_t i = 0; algo_at(i); i++)
        print_listed(algo_at(i)->name, &column, out);
    column = fprintf(out, "\nCOIN:") - 1;
    for (size_t i = 0; coin_at(i); i++)
        print_listed(coin_at(i)->symbol, &column, out);
    fputc('\n', out);
}

void config_print_help(const struct config *config, FILE *out)
{
    enum command command = config->command;
    if (config->command_named) {
        fprintf(out, "Usage: adit %s %s[OPTION]...\n\n%s.\n", command_name(command), command_usage(command),
                command_purpose(command));
    } else {
        fprintf(out, "Usage: adit [mine] %s[OPTION]...\n       adit COMMAND [OPTION]...\n\nCommands:\n",
                command_usage(COMMAND_MINE));
        for (enum command other = 0; other < COMMAND_COUNT; other++)
            fprintf(out, "  %-14s%s\n", command_name(other), command_purpose(other));
    }
    print_options(command, PER_POOL,
                  "\nPools (before the first -o for every pool; after an -o for that one):\n", out);
    print_options(command, PER_CARD,
                  "\nCards (one value for all, or a list such as 150,*,120 where * skips a card):\n", out);
    print_options(command, 0, "\nOptions:\n", out);
    if (option_serves(option_of_letter('a'), command))
        print_algos_and_coins(out);
    fputs("\nA long option is also a key of the config file. See `adit COMMAND --help` and `man adit`.\n",
          out);
}
