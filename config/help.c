#include <string.h>

#include "config/coins.h"
#include "config/options.h"

enum { HELP_COLUMN = 32, PAGE_WIDTH = 100 };

static const struct {
    const char *name, *usage, *purpose;
} commands[COMMAND_COUNT] = {
    [COMMAND_MINE] = {"mine", "-a ALGO -o URL -u USER ", "Mine for a pool"},
    [COMMAND_DEMO] = {"demo", "", "Mine a few shares for a pool inside this process"},
    [COMMAND_BENCH] = {"bench", "-a ALGO ", "Measure the rate, without a pool"},
    [COMMAND_SOLVE] = {"solve", "-a ALGO --header HEX --nonce HEX ", "Print the solutions of one nonce"},
    [COMMAND_VERIFY] = {"verify", "-a ALGO --header HEX --nonce HEX ",
                        "Check a proof of work, and print its hash"},
    [COMMAND_SELFTEST] = {"selftest", "", "Check the solvers against known answers"},
    [COMMAND_DEVICES] = {"devices", "", "List the GPUs"},
    [COMMAND_CHECK_CONFIG] = {"check-config", "",
                              "Print what the options of mine come to, without connecting"},
    [COMMAND_STATUS] = {"status", "[HOST[:PORT]]... ", "Show the state of miners that run with --api"},
    [COMMAND_RELOAD] = {"reload", "--pid PID ", "Make a miner read its settings again, and say if that worked"},
    [COMMAND_DAGSIM] = {"dagsim", "", "Measure how Ethash's rate holds as its DAG grows"},
    [COMMAND_SHALLENGE] = {"shallenge", "NAME ", "Search for the lowest SHA-256 of NAME/nonce"},
};

const char *command_name(enum command command)
{
    return commands[command].name;
}

static void print_option(const struct option_spec *option, FILE *out)
{
    int width = option->letter ? fprintf(out, "  -%c, ", option->letter) : fprintf(out, "      ");
    width += fprintf(out, "--%s %s", option->name, option->argument ? option->argument : "");
    fprintf(out, "%*s%s", GREATER(HELP_COLUMN - width, 1), "", option->help);
    if (option->fallback)
        fprintf(out, " (default %s)", option->fallback);
    fputc('\n', out);
}

static void print_options(enum command command, unsigned per_pool, const char *heading, FILE *out)
{
    const struct option_spec *option;
    for (size_t i = 0; (option = option_at(i)); i++)
        if (option_serves(option, command) && (option->traits & PER_POOL) == per_pool) {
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
        fprintf(out, "Usage: adit %s %s[OPTION]...\n\n%s.\n", commands[command].name, commands[command].usage,
                commands[command].purpose);
    } else {
        fprintf(out, "Usage: adit [mine] %s[OPTION]...\n       adit COMMAND [OPTION]...\n\nCommands:\n",
                commands[COMMAND_MINE].usage);
        for (size_t i = 0; i < COUNT_OF(commands); i++)
            fprintf(out, "  %-14s%s\n", commands[i].name, commands[i].purpose);
    }
    print_options(command, PER_POOL,
                  "\nPools (before the first -o for every pool; after an -o for that one):\n", out);
    print_options(command, 0, "\nOptions:\n", out);
    if (option_serves(option_of_letter('a'), command))
        print_algos_and_coins(out);
    fputs("\nA long option is also a key of the config file. See `adit COMMAND --help` and `man adit`.\n",
          out);
}
