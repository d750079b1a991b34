#include "config/command.h"

#include <string.h>

#include "config/spelling.h"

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
    [COMMAND_RELOAD] = {"reload", "--pid PID ",
                        "Make a miner read its settings again, and say if that worked"},
    [COMMAND_TUNE] = {"tune", "apply|reset ",
                      "Set the cards' power limits, clocks and fans, or restore them"},
    [COMMAND_DAGSIM] = {"dagsim", "", "Measure how Ethash's rate holds as its DAG grows"},
    [COMMAND_SHALLENGE] = {"shallenge", "NAME ", "Search for the lowest SHA-256 of NAME/nonce"},
};

const char *command_name(enum command command)
{
    return commands[command].name;
}

const char *command_usage(enum command command)
{
    return commands[command].usage;
}

const char *command_purpose(enum command command)
{
    return commands[command].purpose;
}

bool command_find(const char *name, enum command *found)
{
    for (enum command command = 0; command < COMMAND_COUNT; command++)
        if (spelled_as(name, strlen(name), command_name(command))) {
            *found = command;
            return true;
        }
    return false;
}
