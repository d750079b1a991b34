#include "daemon/health/strikes.h"

#include <string.h>

#include "daemon/health/card_files.h"

enum { IN_A_ROW_MAX = 1000000, OLD_WINDOW_SECONDS = 600, CLOCK_SLACK_SECONDS = 600 };

static const char kind[] = "strikes";

static void note_time(struct strikes *strikes, int64_t time)
{
    if (strikes->time_count == COUNT_OF(strikes->times))
        memmove(strikes->times, strikes->times + 1, --strikes->time_count * sizeof *strikes->times);
    strikes->times[strikes->time_count++] = time;
}

unsigned strikes_add(struct strikes *strikes, int64_t now)
{
    unsigned wait = LESSER(1u << LESSER(strikes->in_a_row, 31), (unsigned)STRIKE_WAIT_MAX);
    note_time(strikes, now);
    strikes->in_a_row = LESSER(strikes->in_a_row + 1, (unsigned)IN_A_ROW_MAX);
    strikes->wait_until = now + wait;
    return wait;
}

unsigned strikes_wait_left(const struct strikes *strikes, int64_t now)
{
    return strikes->wait_until > now ? (unsigned)(strikes->wait_until - now) : 0;
}

unsigned strikes_benched_seconds(const struct strikes *strikes, int64_t now)
{
    return strikes->in_a_row >= STRIKES_TO_BENCH ? strikes_wait_left(strikes, now) : 0;
}

bool strikes_are_forgiven(const struct strikes *strikes, double seconds)
{
    return strikes->in_a_row && seconds >= STRIKES_FORGIVEN_AFTER;
}

// A time in the future was taken from a wrong clock, and could bench the card for years.
static bool read_faults(struct strikes *strikes, const json_t *faults, int64_t now)
{
    for (size_t i = 0; i < json_array_size(faults); i++) {
        json_int_t time = json_integer_value(json_array_get(faults, i));
        if (time <= 0)
            return false;
        if (time <= now + CLOCK_SLACK_SECONDS)
            note_time(strikes, time);
    }
    return json_is_array(faults);
}

static unsigned count_recent(const struct strikes *strikes, int64_t now)
{
    unsigned recent = 0;
    for (unsigned i = 0; i < strikes->time_count; i++)
        recent += now - strikes->times[i] <= OLD_WINDOW_SECONDS;
    return recent;
}

// For a file that has only the times of the faults.
static void infer_from_times(struct strikes *strikes, int64_t now)
{
    int64_t last = strikes->times[STRIKES_TO_BENCH - 1];
    if (count_recent(strikes, last) == STRIKES_TO_BENCH)
        strikes->wait_until = last + STRIKE_WAIT_MAX;
    strikes->in_a_row = strikes->wait_until > now ? STRIKES_TO_BENCH : count_recent(strikes, now);
}

static bool read_strikes(struct strikes *strikes, const json_t *root, int64_t now)
{
    if (!read_faults(strikes, json_object_get(root, "faults"), now))
        return false;
    if (!json_object_get(root, "in_a_row")) {
        infer_from_times(strikes, now);
        return true;
    }
    json_int_t in_a_row = json_integer_value(json_object_get(root, "in_a_row"));
    json_int_t wait_until = json_integer_value(json_object_get(root, "wait_until"));
    strikes->in_a_row = (unsigned)in_a_row;
    strikes->wait_until = wait_until <= now + STRIKE_WAIT_MAX + CLOCK_SLACK_SECONDS ? wait_until : 0;
    return in_a_row > 0 && in_a_row <= IN_A_ROW_MAX;
}

bool strikes_load(struct strikes *strikes, const char *folder, const char *uuid, int64_t now,
                  struct error *error)
{
    struct card_file file = card_file(folder, kind, uuid);
    json_t *root;
    *strikes = (struct strikes){0};
    if (!card_file_read(&file, &root, error))
        return false;
    bool readable = !root || read_strikes(strikes, root, now);
    json_decref(root);
    if (readable)
        return true;
    *strikes = (struct strikes){0};
    return fail(error, "%s is damaged", file.path);
}

bool strikes_save(const struct strikes *strikes, const char *folder, const char *uuid, struct error *error)
{
    struct card_file file = card_file(folder, kind, uuid);
    if (!strikes->in_a_row)
        return card_file_remove(&file, error);
    json_t *faults = json_array();
    for (unsigned i = 0; i < strikes->time_count; i++)
        json_array_append_new(faults, json_integer(strikes->times[i]));
    json_t *root = json_pack("{s:o,s:i,s:I}", "faults", faults, "in_a_row", (int)strikes->in_a_row,
                             "wait_until", (json_int_t)strikes->wait_until);
    return card_file_write(&file, root, SYNC_TO_DISK, error);
}

void strikes_find_since(const char *folder, int64_t since, int64_t now,
                        void (*found)(void *context, const char *uuid), void *context)
{
    struct card_ids ids = card_files_list(folder, kind);
    for (size_t i = 0; i < ids.count; i++) {
        struct strikes strikes;
        if (strikes_load(&strikes, folder, ids.ids[i], now, &(struct error){0}) && strikes.time_count &&
            strikes.times[strikes.time_count - 1] >= since)
            found(context, ids.ids[i]);
    }
}
