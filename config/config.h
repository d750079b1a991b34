// What the operator asked for, from the command line and the config file, as one plain struct.
#pragma once

#include <stdio.h>

#include "gpu/base/error.h"
#include "stratum/settings.h"

enum { DEVICE_CHOICES_MAX = 64, RIGS_MAX = 512, WARNINGS_MAX = 16, WARNING_SIZE = 256 };

#define API_DEFAULT_TEXT "127.0.0.1:9477"

enum command {
    COMMAND_MINE,
    COMMAND_DEMO,
    COMMAND_BENCH,
    COMMAND_SOLVE,
    COMMAND_VERIFY,
    COMMAND_SELFTEST,
    COMMAND_DEVICES,
    COMMAND_CHECK_CONFIG,
    COMMAND_STATUS,
    COMMAND_RELOAD,
    COMMAND_DAGSIM,
    COMMAND_SHALLENGE,
    COMMAND_COUNT,
};

enum log_format { LOG_FORMAT_TEXT, LOG_FORMAT_JSON };

enum device_choice_kind { CHOICE_NUMBER, CHOICE_PCI, CHOICE_UUID, CHOICE_CPU };

struct device_choice {
    enum device_choice_kind kind;
    unsigned number; // a GPU's place in the order of PCI addresses, or the CPU's threads with 0 for all
    char id[48];     // "0000:0a:00.0", or "GPU-" and a UUID or the start of one, its hex in lower case
};

struct hex_argument {
    uint8_t bytes[SOLUTION_MAX];
    size_t size;
};

// It is large and owns no memory: allocate it, and copy it freely. An option that was not given is zero or
// empty unless a default is named.
struct config {
    enum command command;
    bool help, version;   // with either, nothing else was checked
    bool command_named;   // false where `mine` is implied
    char file[PATH_SIZE]; // the config file

    // Every command finds its algorithm and personalisation here. `shallenge` has its own filled in; `demo`
    // and `selftest` may have none. The time-outs have their defaults.
    struct stratum_settings stratum;
    bool user_is_key[POOLS_MAX]; // given with --key, and so as secret as a password

    struct device_choice devices[DEVICE_CHOICES_MAX]; // may repeat
    size_t device_count;                              // 0 for the command's default
    char layout[64];
    uint64_t max_memory_mib, max_shared_memory_kib;
    double gpu_timeout;             // seconds without finished work that make a hang; 60
    uint64_t temp_stop, temp_start; // degrees C; with a stop mark, the start mark is always set and lower
    uint64_t memory_temp_stop;      // the same for a card's memory; 105, or 0 for off
    char on_card_lost[PATH_SIZE];   // a command that words_split accepts
    char state_dir[PATH_SIZE];      // the option, or else systemd's $STATE_DIRECTORY

    double report_every; // seconds; 15
    enum log_format log_format;
    bool verbose, no_color;
    char log_file[PATH_SIZE];
    char coin[16];        // the symbol of --coin
    struct address api;   // `status` has a default
    char api_hosts[1024]; // more names that the endpoint answers to, with commas or spaces between

    struct address rigs[RIGS_MAX]; // the miners that `status` was given as arguments, each with a port
    size_t rig_count;
    bool watch;   // status
    uint64_t pid; // reload

    uint64_t shares; // demo
    double seconds;  // bench, shallenge
    uint64_t nonces; // bench
    uint64_t epoch;  // bench
    bool has_epoch;
    bool json;     // bench, shallenge, status, devices
    char name[33]; // shallenge's, an allowed one

    // solve and verify. The header and nonce were given; the command checks the sizes.
    struct hex_argument header, nonce; // at most HEADER_MAX and NONCE_MAX bytes
    struct hex_argument solution;      // of one that is too long for any algorithm, only the size is kept
    bool has_solution;
    uint64_t height;
    bool has_height;

    struct {
        uint64_t from_mib, to_mib, step_mib, chunk_mib;
        char csv[PATH_SIZE];
    } dagsim;

    char warnings[WARNINGS_MAX][WARNING_SIZE]; // for the caller to log
    size_t warning_count;
};

// Reads the arguments, and the files that they name. It keeps no state and prints nothing, so a reload may
// call it again on any thread. A failure means exit status 2; its text names the place and holds no password.
bool config_read(struct config *config, int argc, char *const argv[], struct error *error);

// Blots out the passwords in main's own `argv`, which the process list shows. Returns a copy made beforehand,
// for config_read, as one block to free.
char **config_hide_passwords(int argc, char *argv[]);

enum { SHOWN_USER_SIZE = LOGIN_SIZE + 3 };

// A pool's user as a log may show it: without a key, or the password of "wallet;password". Returns `text`.
char *config_shown_user(const struct config *config, size_t pool, char text[SHOWN_USER_SIZE]);

// The bytes of a user that come before any password in it.
size_t config_public_length(const char *user);

// The help of the command, or the overview where none was named.
void config_print_help(const struct config *config, FILE *out);

const char *command_name(enum command command);
