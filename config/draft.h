// What the operator wrote, before it is given a meaning. The readers of the command line and of the files add
// entries to the draft, and every step notes the mistakes that it finds, so that one run can list them all.
#pragma once

#include "config/option.h"

// An entry's source. The config files count from 0 in the order read, and a later source wins.
enum { FROM_DEFAULTS = -1, FROM_COMMAND_LINE = CONFIG_FILES_MAX, SOURCES };

enum { NO_POOL = -1, ENTRIES_MAX = 1024, MISTAKES_SHOWN_MAX = 16 };

#define TWO_COINS_ADVICE                                                                                     \
    "To mine two coins, run one adit for each with its own --devices, or two adit@NAME services"

// One use of an option.
struct entry {
    const struct option_spec *option;
    char *value;
    char *place; // "adit.conf:12: user" or "--user"
    int source;
    // The pool that it stands after, counted within its source. NO_POOL before the first, where a pool's
    // option is a default for every pool.
    int pool;
    char *cards; // the ID of the [gpu ID] section that it stands in, or NULL
};

struct draft {
    struct config *config;
    struct entry entries[ENTRIES_MAX];
    size_t count;
    int pools[SOURCES];         // how many each source has begun
    bool has_sections[SOURCES]; // its pools begin with [pool] lines, and not with their URLs
    struct error mistakes[MISTAKES_SHOWN_MAX];
    size_t mistake_count; // those past the array's end are only counted
};

#define FOR_EACH_ENTRY(entry, draft)                                                                         \
    for (const struct entry *(entry) = (draft)->entries; (entry) < (draft)->entries + (draft)->count;        \
         (entry)++)

void draft_begin_pool(struct draft *draft, int source, const char *place);

// Copies the texts. `cards` may be NULL.
void draft_add(struct draft *draft, int source, const struct option_spec *option, const char *value,
               const char *place, const char *cards);

// The last entry of an option in one source. NULL if there is none, or the command does not take the option.
const struct entry *draft_find(const struct draft *draft, int source, const char *name);

// The same, from the last source that has one.
const struct entry *draft_winner(const struct draft *draft, const char *name);

// The last source before `end` that has pools, or FROM_DEFAULTS if none has.
int draft_source_of_pools(const struct draft *draft, int end);

// The entry with the URL of a pool, which must have one.
const struct entry *draft_url_of_pool(const struct draft *draft, int source, int pool);

// Reads the entry's value into its field of `base`, which is a struct config or a struct pool_draft.
bool draft_apply(const struct entry *entry, void *base, struct error *error);

void draft_warn(struct draft *draft, const char *format, ...) PRINTF_LIKE(2);
void draft_mistake(struct draft *draft, const char *format, ...) PRINTF_LIKE(2);

// Fails with a list of the mistakes, if any were noted.
bool draft_check(const struct draft *draft, struct error *error);

void draft_free(struct draft *draft);
