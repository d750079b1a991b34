#include "config/conflicts.h"

#include <string.h>

#include "config/passwords.h"
#include "config/url.h"

// Whether two options are ways to give the same value.
static bool give_same_value(const struct entry *a, const struct entry *b)
{
    return a->source == b->source && (a->option == b->option || (a->option->traits & b->option->traits &
                                                                 (GIVES_USER | GIVES_PASSWORD)));
}

static bool differ(const struct entry *a, const struct entry *b)
{
    return a->option != b->option ||
           (a->option->traits & NAMES_WORK ? strcasecmp : strcmp)(a->value, b->value) != 0;
}

static bool have_same_scope(const struct entry *a, const struct entry *b)
{
    if (a->option->traits & PER_POOL)
        return a->pool == b->pool;
    return strcasecmp(a->cards ? a->cards : "all", b->cards ? b->cards : "all") == 0;
}

// On the command line the last value usually holds, so that a script can add to a line. But other miners pair
// repeated options with their pools or cards in order, and a wallet is too important to guess.
static bool last_one_holds(const struct draft *draft, const struct entry *a, const struct entry *b)
{
    unsigned traits = a->option->traits;
    bool is_tuning = (traits & PER_CARD) && a->option->setting < TUNED_SETTINGS;
    return a->source == FROM_COMMAND_LINE && a->option == b->option && !is_tuning &&
           !(traits & (NAMES_WORK | GIVES_USER)) && !((traits & PER_POOL) && draft->pools[a->source] > 1);
}

static const char *advice_for_repeat(const struct entry *entry)
{
    unsigned traits = entry->option->traits;
    if (strcmp(entry->option->name, "devices") == 0)
        return "name all the cards in one list, such as 0,1. " TWO_COINS_ADVICE;
    if (traits & NAMES_WORK)
        return "it holds for the whole rig. " TWO_COINS_ADVICE;
    if (traits & PER_CARD)
        return "give one list with a value for each card, or a [gpu ID] section for each";
    if (!(traits & PER_POOL))
        return "it holds for the whole rig, so keep one";
    return entry->source == FROM_COMMAND_LINE ? "keep one, or put each after the -o of its own pool"
                                              : "keep one; each pool needs a [pool] line of its own";
}

static void check_repeat(struct draft *draft, const struct entry *entry)
{
    for (const struct entry *earlier = draft->entries; earlier < entry; earlier++)
        if (give_same_value(earlier, entry) && have_same_scope(earlier, entry) && differ(earlier, entry) &&
            !last_one_holds(draft, earlier, entry)) {
            draft_mistake(draft, "%s: has another value at %s%s; %s", entry->place,
                          entry->source == FROM_COMMAND_LINE ? "an earlier " : "", earlier->place,
                          advice_for_repeat(entry));
            return;
        }
}

// The entry that gives the same value as `model` to a pool, or to all with NO_POOL. NULL if there is none.
static const struct entry *find_for_pool(const struct draft *draft, const struct entry *model, int pool)
{
    FOR_EACH_ENTRY (entry, draft)
        if (entry->pool == pool && give_same_value(entry, model))
            return entry;
    return NULL;
}

// `coin = BTG` under one [pool] of several looks as if it were for that pool alone.
static void check_work_under_pool(struct draft *draft, const struct entry *entry)
{
    if (find_for_pool(draft, entry, NO_POOL))
        return;
    for (int pool = 0; pool < draft->pools[entry->source]; pool++)
        if (!find_for_pool(draft, entry, pool)) {
            draft_mistake(draft,
                          "%s: stands under one [pool] of several, but would hold for them all. If that is "
                          "meant, move it above the first section. " TWO_COINS_ADVICE,
                          entry->place);
            return;
        }
}

struct shown {
    char text[64];
};

static struct shown show_value(const struct entry *entry, const char *if_secret)
{
    struct shown shown;
    char whole[SHOWN_USER_SIZE];
    bool is_secret = entry->option->traits & (SECRET | HAS_LOGIN);
    snprintf(shown.text, sizeof shown.text, "%.63s",
             is_secret ? if_secret : shown_user(entry->value, false, whole));
    return shown;
}

static struct shown show_pool(const struct draft *draft, int source, int pool)
{
    struct shown shown;
    struct url url;
    char address[ADDRESS_TEXT_SIZE];
    if (url_read(draft_url_of_pool(draft, source, pool)->value, &url, &(struct error){0}))
        snprintf(shown.text, sizeof shown.text, "%.63s",
                 url.address.port ? address_format(address, &url.address) : url.address.host);
    else
        snprintf(shown.text, sizeof shown.text, "pool %d", pool + 1);
    return shown;
}

// `-w all -o A -u W -w own -o B` plainly puts a pool's options after its URL, since the first user stands
// there.
static bool first_user_follows_url(const struct draft *draft, int source)
{
    FOR_EACH_ENTRY (entry, draft)
        if (entry->source == source && (entry->option->traits & GIVES_USER))
            return entry->pool == 0;
    return false;
}

// In `-u W1 -o A -u W2 -o B`, W1 is a default and W2 belongs to A, by adit's rule. Whoever typed it more
// likely meant each user for the pool after it.
static void check_order(struct draft *draft, const struct entry *first)
{
    int source = first->source, last_pool = draft->pools[source] - 1;
    if (last_pool < 1 || find_for_pool(draft, first, last_pool) || first_user_follows_url(draft, source))
        return;
    for (int pool = 0; pool < last_pool; pool++) {
        const struct entry *second = find_for_pool(draft, first, pool);
        if (!second || !differ(first, second))
            continue;
        struct shown one = show_value(first, "the first"), two = show_value(second, "the second");
        draft_mistake(draft,
                      "%s: can be read in two ways: %s for %s and %s for %s, or %s for %s and %s for %s. Put "
                      "each pool's own options after its address, the first pool's too",
                      second->place, one.text, show_pool(draft, source, 0).text, two.text,
                      show_pool(draft, source, pool + 1).text, two.text, show_pool(draft, source, pool).text,
                      one.text, show_pool(draft, source, last_pool).text);
        return;
    }
}

// In `-u W1 -o A -u W2`, no pool would mine for W1.
static void check_default_user_is_used(struct draft *draft, const struct entry *user)
{
    if (!draft->pools[user->source])
        return;
    for (int pool = 0; pool < draft->pools[user->source]; pool++) {
        const struct entry *own = find_for_pool(draft, user, pool);
        struct url url;
        if (!own && !url_read(draft_url_of_pool(draft, user->source, pool)->value, &url, &(struct error){0}))
            return;
        const char *own_user = own ? own->value : url.user;
        if (!*own_user || strcmp(own_user, user->value) == 0)
            return;
    }
    draft_mistake(draft, "%s: no pool would mine for %s, because each has another user of its own; keep one",
                  user->place, show_value(user, "this key").text);
}

void conflicts_check(struct draft *draft)
{
    // After a mistake, a pool may lack its URL or its user, and the checks that compare pools would mislead.
    bool is_complete = !draft->mistake_count;
    FOR_EACH_ENTRY (entry, draft) {
        unsigned traits = entry->option->traits;
        if (!option_serves(entry->option, draft->config->command) ||
            strcmp(entry->option->name, "config") == 0)
            continue;
        bool has_sections = draft->has_sections[entry->source];
        bool is_default = (traits & PER_POOL) && entry->pool == NO_POOL;
        size_t mistakes = draft->mistake_count;
        check_repeat(draft, entry);
        if (!is_complete || draft->mistake_count > mistakes)
            continue;
        if ((traits & NAMES_WORK) && has_sections)
            check_work_under_pool(draft, entry);
        if (is_default && !has_sections)
            check_order(draft, entry);
        if (is_default && (traits & GIVES_USER) && entry->source == FROM_COMMAND_LINE)
            check_default_user_is_used(draft, entry);
    }
}
