#include "config/draft.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "config/text.h"

void draft_begin_pool(struct draft *draft, int source, const char *place)
{
    if (draft->pools[source]++ == POOLS_MAX)
        draft_mistake(draft, "%s: more than %d pools", place, POOLS_MAX);
}

void draft_add(struct draft *draft, int source, const struct option_spec *option, const char *value,
               const char *place, const char *cards)
{
    struct error error;
    if (!(option->traits & (FREE_TEXT | IS_PATH)) && option_serves(option, draft->config->command) &&
        !text_check_plain(value, &error)) {
        draft_mistake(draft, "%s: %s", place, error.text);
        return;
    }
    if (draft->count == ENTRIES_MAX) {
        draft_mistake(draft, "%s: more than %d options", place, ENTRIES_MAX);
        return;
    }
    draft->entries[draft->count++] = (struct entry){
        .option = option,
        .value = must(strdup(value)),
        .place = must(strdup(place)),
        .source = source,
        .pool = draft->pools[source] - 1,
        .cards = cards ? must(strdup(cards)) : NULL,
    };
}

const struct entry *draft_find(const struct draft *draft, int source, const char *name)
{
    const struct entry *found = NULL;
    FOR_EACH_ENTRY (entry, draft)
        if (entry->source == source && strcmp(entry->option->name, name) == 0 &&
            option_serves(entry->option, draft->config->command))
            found = entry;
    return found;
}

const struct entry *draft_winner(const struct draft *draft, const char *name)
{
    const struct entry *entry = NULL;
    for (int source = SOURCES - 1; source >= 0 && !entry; source--)
        entry = draft_find(draft, source, name);
    return entry;
}

int draft_source_of_pools(const struct draft *draft, int end)
{
    int source = end - 1;
    while (source >= 0 && !draft->pools[source])
        source--;
    return source;
}

const struct entry *draft_url_of_pool(const struct draft *draft, int source, int pool)
{
    const struct entry *entry = draft->entries;
    while (entry->source != source || entry->pool != pool || !(entry->option->traits & OPENS_POOL))
        entry++;
    return entry;
}

bool draft_apply(const struct entry *entry, void *base, struct error *error)
{
    const struct option_spec *option = entry->option;
    return !option->read || option->read(option, entry->value, (char *)base + option->offset, error) ||
           fail(error, "%s: %s", entry->place, error->text);
}

void draft_warn(struct draft *draft, const char *format, ...)
{
    struct config *config = draft->config;
    if (config->warning_count == WARNINGS_MAX)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(config->warnings[config->warning_count++], WARNING_SIZE, format, arguments);
    va_end(arguments);
}

void draft_mistake(struct draft *draft, const char *format, ...)
{
    size_t index = draft->mistake_count++;
    if (index >= MISTAKES_SHOWN_MAX)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(draft->mistakes[index].text, sizeof draft->mistakes[index].text, format, arguments);
    va_end(arguments);
}

// The list is one line, because it also goes to the journal and to `systemctl reload`.
bool draft_check(const struct draft *draft, struct error *error)
{
    enum { ROOM_FOR_NUMBERS = 48 };
    size_t count = draft->mistake_count, shown = 0;
    if (count <= 1)
        return !count || fail(error, "%s", draft->mistakes[0].text);
    fail(error, "%zu mistakes:", count);
    for (; shown < LESSER(count, MISTAKES_SHOWN_MAX); shown++) {
        const char *text = draft->mistakes[shown].text;
        if (shown && strlen(error->text) + strlen(text) + ROOM_FOR_NUMBERS > sizeof error->text)
            break;
        fail(error, "%s (%zu) %s", error->text, shown + 1, text);
    }
    if (shown < count)
        fail(error, "%s (and %zu more)", error->text, count - shown);
    return false;
}

void draft_free(struct draft *draft)
{
    for (size_t i = 0; i < draft->count; i++) {
        free(draft->entries[i].value);
        free(draft->entries[i].place);
        free(draft->entries[i].cards);
    }
    free(draft);
}
