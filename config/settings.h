// What the operator asked for, on the command line and in the config files, as one plain struct.
#pragma once

#include "config/card_rule.h"
#include "config/command.h"
#include "stratum/settings.h"

enum { CONFIG_FILES_MAX = 8, RIGS_MAX = 512, WARNINGS_MAX = 16, WARNING_SIZE = 256 };

enum { API_DEFAULT_PORT = 9477 };
#define API_DEFAULT_TEXT "127.0.0.1:9477"

enum log_format { LOG_FORMAT_TEXT, LOG_FORMAT_JSON };

enum tune_action { TUNE_UNNAMED, TUNE_APPLY, TUNE_RESET };

struct hex_argument {
    uint8_t bytes[SOLUTION_MAX];
    size_t size;
};

// It is too large for a thread's stack, and points to no memory of its own, so it may be copied. The field of
// an option that was not given is zero or empty, unless its comment names a default.
struct config {
    enum command command;
    bool help, version; // with either, nothing else was checked
    bool command_named; // false where `mine` is implied

    char files[CONFIG_FILES_MAX][PATH_SIZE]; // the config files in the order read, the instance's included
    size_t file_count;
    char instance[64];

    // Every command finds its algorithm and personalisation here. `shallenge` has its own filled in; `demo`
    // and `selftest` may have none. The time-outs have their defaults.
    struct stratum_settings stratum;

    struct device_choice devices[DEVICE_CHOICES_MAX]; // may repeat
    size_t device_count;                              // 0 for the command's default
    struct card_rule card_rules[CARD_RULES_MAX];      // card_settings_for says what they mean for one card
    size_t card_rule_count;
    uint64_t max_memory_mib, max_shared_memory_kib;
    double gpu_timeout;           // seconds without finished work that make a hang; 60
    char on_card_lost[PATH_SIZE]; // a command that words_split accepts
    char state_dir[PATH_SIZE];    // by default systemd's $STATE_DIRECTORY, or else the user's state folder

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
    enum tune_action tune_action;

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
