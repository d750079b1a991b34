#include <fcntl.h>
#include <poll.h>
#include <sodium.h>
#include <stdlib.h>
#include <unistd.h>

#include "config/config.h"
#include "daemon/commands/commands.h"
#include "daemon/solver_process/child_main.h"
#include "daemon/system/log.h"
#include "daemon/system/process.h"
#include "daemon/tuning/child.h"

// A command that runs until it is stopped takes a signal as the end of its work. The others die of a signal,
// so that a check that was cut short is never taken for one that passed.
enum { STOPPABLE = 1, RELOADS = 2, TIME_STAMPS = 4, LOG_FILE = 8 };

static const struct {
    command_function *run;
    unsigned traits;
} commands[COMMAND_COUNT] = {
    [COMMAND_MINE] = {command_mine, STOPPABLE | RELOADS | TIME_STAMPS | LOG_FILE},
    [COMMAND_DEMO] = {command_demo, STOPPABLE | TIME_STAMPS},
    [COMMAND_BENCH] = {command_bench, STOPPABLE},
    [COMMAND_SHALLENGE] = {command_shallenge, STOPPABLE},
    [COMMAND_SOLVE] = {command_solve, 0},
    [COMMAND_VERIFY] = {command_verify, 0},
    [COMMAND_SELFTEST] = {command_selftest, 0},
    [COMMAND_DEVICES] = {command_devices, 0},
    [COMMAND_CHECK_CONFIG] = {command_check_config, 0},
    [COMMAND_STATUS] = {command_status, 0},
    [COMMAND_RELOAD] = {command_reload, 0},
    [COMMAND_TUNE] = {command_tune, 0},
    [COMMAND_DAGSIM] = {command_dagsim, 0},
};

// The loader calls what is in this section before the libraries' constructors, which take milliseconds.
__attribute__((section(".preinit_array"), used)) static void (*const first_step)(void) = process_block_hangup;

// Opens /dev/null in place of each standard stream that is closed. A socket would otherwise take its
// number, and the log would go to the pool.
static void fill_standard_streams(void)
{
    int descriptor;
    do
        descriptor = open("/dev/null", O_RDWR);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    close(descriptor);
}

// A program such as `head` closes its pipe once it has read enough, and that deserves no error message.
// With no events asked for, `poll` reports only an error or a hang-up.
static bool reader_has_gone(void)
{
    return poll(&(struct pollfd){.fd = STDOUT_FILENO}, 1, 0) > 0;
}

static int run(const struct config *config)
{
    if (config->help) {
        config_print_help(config, stdout);
        return EXIT_DONE;
    }
    if (config->version)
        return command_version(config);
    unsigned traits = commands[config->command].traits;
    if (traits & STOPPABLE)
        process_take_signals(traits & RELOADS);
    else
        process_unblock_hangup();
    struct log_style style = log_style_of(config);
    style.brief = !(traits & TIME_STAMPS);
    log_open(STDERR_FILENO, style);
    if (traits & LOG_FILE) {
        struct error error;
        if (!log_check_file(config->log_file, &error)) {
            log_error("%s", error.text);
            return EXIT_USAGE;
        }
        log_use_file(config->log_file);
    }
    for (size_t i = 0; i < config->warning_count; i++)
        log_warning("%s", config->warnings[i]);
    return commands[config->command].run(config);
}

int main(int argc, char *argv[])
{
    static struct config config;
    if (child_main_is_asked(argc, argv))
        return sodium_init() < 0 ? EXIT_FAILED : child_main(argv[0]);
    if (tuning_child_is_asked(argc, argv))
        return tuning_child_main();
    char **arguments = config_hide_passwords(argc, argv);
    fill_standard_streams();
    process_start(argc, arguments);
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (sodium_init() < 0) {
        log_error("cannot start libsodium");
        return EXIT_FAILED;
    }

    struct error error;
    if (!config_read(&config, argc, arguments, &error)) {
        log_open(STDERR_FILENO, (struct log_style){.colour = !config.no_color, .brief = true});
        log_error("%s", error.text);
        log_flush(1);
        return EXIT_USAGE;
    }
    int status = run(&config);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_DONE) {
        if (!reader_has_gone())
            log_error("cannot write to standard output");
        status = EXIT_FAILED;
    }
    if (status == EXIT_DEVICE) // a thread may be stuck in the driver
        process_set_deadline(status);
    log_flush(1);
    return status;
}
