#include "daemon/health/strikes.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILE_VERSION = 1, FILE_BYTES_MAX = 4096, PATH_ROOM = PATH_MAX + 128 };

static void path_of(char path[PATH_ROOM], const char *directory, const char *uuid, const char *suffix)
{
    snprintf(path, PATH_ROOM, "%s/strikes-%s.json%s", directory, uuid, suffix);
}

void strikes_add(struct strikes *strikes, int64_t now)
{
    if (strikes->count == STRIKES_TO_BENCH)
        memmove(strikes->times, strikes->times + 1, --strikes->count * sizeof *strikes->times);
    strikes->times[strikes->count++] = now;
}

// A time in the future was taken from a wrong clock, and could bench the card for years.
static bool read_faults(struct strikes *strikes, const json_t *faults, int64_t now)
{
    for (size_t i = 0; i < json_array_size(faults); i++) {
        json_int_t time = json_integer_value(json_array_get(faults, i));
        if (time <= 0)
            return false;
        if (time <= now + STRIKE_SECONDS)
            strikes_add(strikes, time);
    }
    return json_is_array(faults);
}

bool strikes_load(struct strikes *strikes, const char *directory, const char *uuid, int64_t now,
                  struct error *error)
{
    char path[PATH_ROOM], text[FILE_BYTES_MAX];
    path_of(path, directory, uuid, "");
    *strikes = (struct strikes){0};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return errno == ENOENT || fail(error, "cannot read %s: %s", path, strerror(errno));
    ssize_t size = read(file, text, sizeof text);
    close(file);

    json_t *root = json_loadb(text, GREATER(size, 0), 0, NULL);
    json_int_t version = json_integer_value(json_object_get(root, "version"));
    bool sound = version == FILE_VERSION && read_faults(strikes, json_object_get(root, "faults"), now);
    json_decref(root);
    if (sound)
        return true;
    *strikes = (struct strikes){0};
    return fail(error, "%s is %s", path, version > FILE_VERSION ? "from a later release" : "damaged");
}

bool strikes_save(const struct strikes *strikes, const char *directory, const char *uuid, struct error *error)
{
    char path[PATH_ROOM], draft[PATH_ROOM];
    path_of(path, directory, uuid, "");
    path_of(draft, directory, uuid, ".XXXXXX");
    mkdir(directory, 0755);
    int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0)
        return fail(error, "cannot write in %s: %s", directory, strerror(errno));

    json_t *faults = json_array(), *root = json_pack("{s:i,s:o}", "version", FILE_VERSION, "faults", faults);
    for (unsigned i = 0; i < strikes->count; i++)
        json_array_append_new(faults, json_integer(strikes->times[i]));
    bool saved = json_dumpfd(root, file, 0) == 0 && fsync(file) == 0 && rename(draft, path) == 0;
    if (!saved) {
        fail(error, "cannot write %s: %s", path, strerror(errno));
        unlink(draft);
    }
    json_decref(root);
    close(file);
    return saved;
}

void strikes_find_since(const char *directory, int64_t since, int64_t now,
                        void (*found)(void *context, const char *uuid), void *context)
{
    DIR *folder = opendir(directory);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char uuid[48];
        int end = 0;
        struct strikes strikes;
        sscanf(entry->d_name, "strikes-%47[-0-9A-Za-z].json%n", uuid, &end);
        if (end && !entry->d_name[end] && strikes_load(&strikes, directory, uuid, now, &(struct error){0}) &&
            strikes.count && strikes.times[strikes.count - 1] >= since)
            found(context, uuid);
    }
    closedir(folder);
}

unsigned strikes_recent(const struct strikes *strikes, int64_t now)
{
    unsigned recent = 0;
    for (unsigned i = 0; i < strikes->count; i++)
        recent += now - strikes->times[i] <= STRIKE_SECONDS;
    return recent;
}

int64_t strikes_benched_seconds(const struct strikes *strikes, int64_t now)
{
    int64_t last = strikes->times[STRIKES_TO_BENCH - 1];
    if (strikes_recent(strikes, last) < STRIKES_TO_BENCH)
        return 0;
    return GREATER(last + BENCH_SECONDS - now, 0);
}
