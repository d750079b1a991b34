// What the operator wrote, before it is given a meaning. The readers of the command line and of the file add
// entries, and config.c turns them into a struct config.
#pragma once

#include "config/options.h"

enum source { FROM_FILE, FROM_COMMAND_LINE, SOURCES };

enum { NO_POOL = -1, ENTRIES_MAX = 1024 };

struct entry {
    const struct option_spec *option;
    char *value;
    char *place; // "adit.conf:12: user" or "--user"
    enum source source;
    int pool; // counted within its source; NO_POOL for the rig's options and for every pool's defaults
};

struct draft {
    struct config *config;
    struct entry entries[ENTRIES_MAX];
    size_t count;
    int pools[SOURCES]; // begun so far
};

bool draft_begin_pool(struct draft *draft, enum source source, const char *place, struct error *error);

// Copies the texts. A pool's option goes to the pool last begun.
bool draft_add(struct draft *draft, enum source source, const struct option_spec *option, const char *value,
               const char *place, struct error *error);

// The last entry of an option that serves the command, or NULL.
const struct entry *draft_find(const struct draft *draft, enum source source, const char *name);

// The same, from the command line or else from the file.
const struct entry *draft_winner(const struct draft *draft, const char *name);

// Reads the entry's value into its field of `base`, a struct config or a struct pool_draft.
bool draft_apply(const struct entry *entry, void *base, struct error *error);

void draft_warn(struct draft *draft, const char *format, ...) PRINTF_LIKE(2);

// For a name that is not in the table. Another miner's harmless option gets a warning, and true is returned.
// `prefix` is how the source writes an option.
bool draft_skip_unknown(struct draft *draft, const char *name, const char *prefix, const char *place,
                        struct error *error);

void draft_free(struct draft *draft);

// The readers, in command_line.c and file.c.
bool draft_read_command_line(struct draft *draft, int argc, char *const argv[], struct error *error);
bool draft_read_file(struct draft *draft, const char *path, struct error *error);
