#include "config/options.h"

#include "config/pool_values.h"
#include "config/spelling.h"
#include "config/values.h"
#include "config/words.h"
#include "gpu/pow/ethash.h"

enum {
    MINE = 1 << COMMAND_MINE | 1 << COMMAND_CHECK_CONFIG,
    DEMO = 1 << COMMAND_DEMO,
    BENCH = 1 << COMMAND_BENCH,
    SOLVE = 1 << COMMAND_SOLVE,
    VERIFY = 1 << COMMAND_VERIFY,
    SELFTEST = 1 << COMMAND_SELFTEST,
    DEVICES = 1 << COMMAND_DEVICES,
    STATUS = 1 << COMMAND_STATUS,
    RELOAD = 1 << COMMAND_RELOAD,
    TUNE = 1 << COMMAND_TUNE,
    DAGSIM = 1 << COMMAND_DAGSIM,
    SHALLENGE = 1 << COMMAND_SHALLENGE,
    WORKERS = MINE | DEMO | BENCH | SHALLENGE,
    SOLVERS = WORKERS | SOLVE | SELFTEST,
    HASHERS = MINE | DEMO | BENCH | SOLVE | VERIFY,
    EVERY = (1 << COMMAND_COUNT) - 1,
};

#define FIELD_OF(type, member) .offset = offsetof(type, member), .size = sizeof(((type *)0)->member)
#define SETS(reader, member) .read = (reader), FIELD_OF(struct config, member)
#define SWITCH(member) SETS(read_switch, member)
#define NUMBER(member, least_, most_) SETS(read_number, member), .least = (least_), .most = (most_)
#define SECONDS(member) SETS(read_seconds, member), .least = 0.001, .most = 1e7
#define MEBIBYTES(member) NUMBER(member, 1, 1 << 24)
#define HEX(member, most_) SETS(read_hex_argument, member), .most = (most_)
#define CARD(setting_, least_, most_)                                                                        \
    .traits = PER_CARD | SPACED_LIST, .setting = (setting_), .least = (least_), .most = (most_)
#define POOL(reader, traits_) .commands = MINE, .traits = PER_POOL | (traits_), .read = (reader)
#define POOL_SETS(reader, member, traits_) POOL(reader, traits_), FIELD_OF(struct pool_draft, settings.member)

// clang-format off
static const struct option_spec options[] = {
    {"algo", 'a', "ALGO", "algorithm par", HASHERS | SELFTEST, NAMES_WORK, .help = "the proof of work"},
    {"coin", 0, "COIN", NULL, HASHERS | SELFTEST, NAMES_WORK,
     .help = "a coin's algorithm and personalisation"},
    {"pers", 0, "TEXT", "personalisation personalization", HASHERS, NAMES_WORK,
     .help = "Equihash's 8-byte personalisation, or auto for the pool's"},

    {"url", 'o', "URL", "pool server", POOL(read_pool_url, OPENS_POOL | HAS_LOGIN),
     .help = "a pool, as [SCHEME://]HOST:PORT; repeat it for backups"},
    {"port", 0, "PORT", NULL, POOL(read_pool_port, 0), .least = 1, .most = UINT16_MAX,
     .help = "the pool's port, where the URL has none"},
    {"user", 'u', "USER", "wallet username", POOL(read_pool_user, GIVES_USER),
     .help = "the wallet or account, sent exactly as written"},
    {"key", 0, "KEY", NULL, POOL(read_pool_key, GIVES_USER | SECRET),
     .help = "a Beam node's API key, in place of a user; implies Beam"},
    {"pass", 'p', "PASS", "password", POOL(read_pool_password, GIVES_PASSWORD | SECRET | FREE_TEXT),
     .help = "the pool's password"},
    {"pass-file", 0, "FILE", "password-file", POOL(read_password_file, GIVES_PASSWORD | IS_PATH),
     .help = "take the password from a file"},
    {"pass-credential", 0, "NAME", NULL, POOL(read_password_credential, GIVES_PASSWORD),
     .help = "take the password from a systemd credential"},
    {"worker", 'w', "WORKER", "rig-id worker-name", POOL(read_pool_worker, 0),
     .help = "this rig's name at the pool; %HOSTNAME% is its host name"},
    {"tls", 0, NULL, "ssl", POOL(read_pool_tls, 0), .help = "use TLS; without a scheme, on for Beam only"},
    {"tls-ca", 0, "FILE", NULL, POOL_SETS(read_text, tls.ca_file, NAMES_TRUST | IS_PATH),
     .help = "trust the certificates in this PEM file"},
    {"tls-fingerprint", 0, "SHA256", NULL, POOL_SETS(read_fingerprint, tls, NAMES_TRUST),
     .help = "trust only the certificate with this fingerprint"},
    {"tls-insecure", 0, NULL, "no-strict-ssl", POOL_SETS(read_switch, tls.insecure, NAMES_TRUST),
     .help = "trust any certificate"},
    {"proxy", 0, "URL", "socks5", POOL_SETS(read_proxy, proxy, HAS_LOGIN),
     .help = "a SOCKS5 proxy, as [USER:PASS@]HOST:PORT, or off"},
    {"extranonce-subscribe", 0, NULL, NULL, POOL_SETS(read_inverted_switch, no_extranonce_subscribe, 0),
     .help = "ask the pool for new nonce prefixes; on unless turned off"},
    {"ethstratum", 0, "DIALECT", "proto", POOL_SETS(read_ethereum_dialect, ethereum_dialect, 0),
     .help = "an Ethash pool's dialect: ETHPROXY, ETHV1 or auto"},

    {"allow-redirect", 0, NULL, NULL, MINE, SWITCH(stratum.allow_redirect),
     .help = "let a pool send this rig to another host"},
    {"connect-timeout", 0, "S", NULL, MINE | DEMO | STATUS, SECONDS(stratum.connect_timeout),
     .fallback = "10", .help = "seconds for each step of connecting"},
    {"job-timeout", 0, "S", NULL, MINE | DEMO, SECONDS(stratum.job_timeout), .fallback = "180",
     .help = "seconds without a job or an accepted share; 600 for Beam"},
    {"submit-timeout", 0, "S", NULL, MINE | DEMO, SECONDS(stratum.submit_timeout), .fallback = "30",
     .help = "seconds to wait for a share's verdict"},
    {"retry-primary", 0, "S", NULL, MINE, SECONDS(stratum.retry_primary), .fallback = "60",
     .help = "seconds between tries of a preferred pool"},

    {"devices", 'd', "DEVICES", "device cuda-devices", SOLVERS | DAGSIM | TUNE, SPACED_LIST | NAMES_WORK,
     .read = read_devices, .help = "GPUs by number, PCI address, UUID, model or size; all; cpu[:N]"},
    {"max-memory", 0, "MIB", NULL, SOLVERS | DAGSIM, MEBIBYTES(max_memory_mib),
     .help = "the most memory to take on each card"},
    {"max-shared-memory", 0, "KIB", NULL, SOLVERS, NUMBER(max_shared_memory_kib, 1, 1 << 14),
     .help = "the most shared memory for one block"},
    {"gpu-timeout", 0, "S", NULL, SOLVERS | DEVICES | DAGSIM | TUNE, SECONDS(gpu_timeout), .fallback = "60",
     .help = "seconds without finished work that make a hang"},
    {"state-dir", 0, "DIR", NULL, MINE | DEVICES, IS_PATH, SETS(read_text, state_dir),
     .help = "where the cards' faults are remembered"},
    {"on-card-lost", 0, "COMMAND", NULL, MINE, FREE_TEXT, SETS(read_command, on_card_lost),
     .help = "run this, without a shell, when a card is lost"},

    {"power-limit", 0, "WATTS", "pl", MINE | TUNE, CARD(CARD_POWER_LIMIT, 10, 2000),
     .help = "the most power that a card may draw"},
    {"lock-core-clock", 0, "MHZ", "cclk lock-cclock", MINE | TUNE, CARD(CARD_CORE_CLOCK, 200, 5000),
     .help = "hold the core at this clock"},
    {"lock-memory-clock", 0, "MHZ", "mclk lock-mclock", MINE | TUNE, CARD(CARD_MEMORY_CLOCK, 100, 30000),
     .help = "hold the memory at this clock"},
    {"core-offset", 0, "MHZ", "coff cclock", MINE | TUNE, CARD(CARD_CORE_OFFSET, -1000, 499),
     .help = "add this to the core's clock at each voltage"},
    {"memory-offset", 0, "MHZ", "moff mclock", MINE | TUNE, CARD(CARD_MEMORY_OFFSET, -10000, 10000),
     .help = "add this to the memory's transfer rate"},
    {"fan", 0, "PERCENT", "fan-control", MINE | TUNE, CARD(CARD_FAN, 1, 100),
     .help = "run the fans at this fixed speed"},
    {"temp-stop", 0, "C", "tstop templimit temp-limit temperature-limit", WORKERS | TUNE,
     CARD(CARD_TEMP_STOP, 20, 120), .fallback = "90", .help = "pause a card at this temperature, or off"},
    {"temp-start", 0, "C", "tstart temperature-start", WORKERS | TUNE, CARD(CARD_TEMP_START, 10, 119),
     .help = "resume at this one; by default 10 degrees lower"},
    {"memory-temp-stop", 0, "C", "templimit-mem", WORKERS | TUNE, CARD(CARD_MEMORY_TEMP_STOP, 20, 130),
     .fallback = "105", .help = "pause a card whose memory is this hot, or off"},
    {"layout", 0, "NAME", NULL, SOLVERS | TUNE, PER_CARD, .setting = CARD_LAYOUT,
     .help = "a solver's layout, in place of the fastest that fits"},

    {"shares", 0, "N", NULL, DEMO, NUMBER(shares, 1, 1e9), .help = "stop after this many accepted shares"},
    {"seconds", 0, "S", NULL, BENCH | SHALLENGE, SECONDS(seconds), .help = "stop after this long"},
    {"nonces", 0, "N", NULL, BENCH, NUMBER(nonces, 1, 1e18), .help = "stop after this many nonces"},
    {"epoch", 0, "N", NULL, BENCH, NUMBER(epoch, 0, ETHASH_EPOCHS - 1),
     .help = "the epoch, which sets the DAG's size"},
    {"header", 0, "HEX", NULL, SOLVE | VERIFY, HEX(header, HEADER_MAX),
     .help = "what is hashed before the nonce"},
    {"nonce", 0, "HEX", NULL, SOLVE | VERIFY, HEX(nonce, NONCE_MAX), .help = "the nonce"},
    {"solution", 0, "HEX", NULL, VERIFY, SETS(read_hex_argument, solution),
     .help = "the solution, or the mix hash of Ethash or KawPow"},
    {"height", 0, "N", NULL, BENCH | SOLVE | VERIFY, NUMBER(height, 0, 1e18),
     .help = "the block's height, which picks a DAG, a table or a BeamHash"},
    {"from", 0, "MIB", NULL, DAGSIM, MEBIBYTES(dagsim.from_mib), .help = "the first size of the DAG"},
    {"to", 0, "MIB", NULL, DAGSIM, MEBIBYTES(dagsim.to_mib), .help = "the last size"},
    {"step", 0, "MIB", NULL, DAGSIM, MEBIBYTES(dagsim.step_mib), .help = "the step between sizes"},
    {"chunk", 0, "MIB", NULL, DAGSIM, MEBIBYTES(dagsim.chunk_mib),
     .help = "spread the DAG over allocations of this size"},
    {"csv", 0, "FILE", NULL, DAGSIM, IS_PATH, SETS(read_text, dagsim.csv),
     .help = "also write the table as CSV"},
    {"json", 0, NULL, NULL, BENCH | SHALLENGE | STATUS | DEVICES, SWITCH(json), .help = "print JSON"},
    {"watch", 0, NULL, NULL, STATUS, NOT_A_KEY, SWITCH(watch), .help = "ask again every 2 s, until Ctrl+C"},
    {"pid", 0, "PID", NULL, RELOAD | TUNE, NOT_A_KEY, NUMBER(pid, 1, INT32_MAX),
     .help = "the process id of the miner to reload"},

    {"api", 0, "ADDRESS:PORT", "apiport api-port api-bind api-bind-http", MINE | STATUS, SETS(read_api, api),
     .help = "the status endpoint; off, or on for " API_DEFAULT_TEXT},
    {"default-api", 0, "ADDRESS:PORT", NULL, MINE, NOT_A_KEY,
     .help = "the status endpoint where no config file names one"},
    {"api-host", 0, "NAMES", NULL, MINE, SETS(read_text, api_hosts),
     .help = "DNS names that the status endpoint also answers to"},
    {"report-every", 0, "S", "shortstats report-interval print-time", WORKERS, SECONDS(report_every),
     .fallback = "15", .help = "seconds between reports of the rate"},
    {"log-format", 0, "FORMAT", NULL, EVERY, SETS(read_log_format, log_format), .fallback = "text",
     .help = "text or json"},
    {"log-file", 0, "FILE", "logfile log-path", MINE, IS_PATH, SETS(read_text, log_file),
     .help = "also append the log to this file"},
    {"protocol-dump", 0, NULL, "protocol-log log-network", MINE | DEMO, SWITCH(stratum.protocol_dump),
     .help = "log every line to and from the pools, without secrets"},
    {"verbose", 'v', NULL, "debug", EVERY, SWITCH(verbose), .help = "log more detail"},
    {"no-color", 0, NULL, "no-colour nocolor nocolour", EVERY, SWITCH(no_color),
     .help = "no colour in the log"},
    {"config", 'c', "FILE", NULL, EVERY, NOT_A_KEY | IS_PATH,
     .help = "read options from a file; a later file and the command line win"},
    {"instance", 0, "NAME", NULL, EVERY, NOT_A_KEY, SETS(read_text, instance),
     .help = "also read NAME.conf beside that file; without one, NAME is a card"},
    {"help", 'h', NULL, NULL, EVERY, NOT_A_KEY, SWITCH(help), .help = "show this help"},
    {"version", 'V', NULL, NULL, EVERY, NOT_A_KEY, SWITCH(version), .help = "show the version"},
};
// clang-format on

const struct option_spec *option_at(size_t index)
{
    return index < COUNT_OF(options) ? &options[index] : NULL;
}

const struct option_spec *option_find(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (spelled_as(name, length, options[i].name) || spelled_as(name, length, options[i].aliases))
            return &options[i];
    return NULL;
}

const struct option_spec *option_of_letter(char letter)
{
    for (size_t i = 0; letter && i < COUNT_OF(options); i++)
        if (options[i].letter == letter)
            return &options[i];
    return NULL;
}
