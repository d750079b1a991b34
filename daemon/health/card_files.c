#include "daemon/health/card_files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILE_VERSION = 1, FILE_BYTES_MAX = 4096 };

// Returns the descriptor of a new file beside `file`, or -1.
static int open_draft(const struct card_file *file, struct card_file *draft, struct error *error)
{
    *draft = *file;
    for (char *slash = draft->path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(draft->path, 0755);
        *slash = '/';
    }
    size_t length = strlen(draft->path);
    snprintf(draft->path + length, sizeof draft->path - length, ".XXXXXX");
    int descriptor = mkostemp(draft->path, O_CLOEXEC);
    if (descriptor < 0)
        fail(error, "cannot write in %.*s: %s", (int)(strrchr(file->path, '/') - file->path), file->path,
             strerror(errno));
    return descriptor;
}

bool state_folder_prepare(const char *folder, struct error *error)
{
    if (!*folder)
        return fail(error, "there is no state folder");
    struct card_file trial = card_file(folder, "trial", "write"), draft;
    int descriptor = open_draft(&trial, &draft, error);
    if (descriptor < 0)
        return false;
    close(descriptor);
    return card_file_remove(&draft, error);
}

struct card_file card_file(const char *folder, const char *kind, const char *id)
{
    struct card_file file;
    snprintf(file.path, sizeof file.path, "%s/%s-%s.json", folder, kind, id);
    return file;
}

bool card_file_read(const struct card_file *file, json_t **root, struct error *error)
{
    char text[FILE_BYTES_MAX];
    *root = NULL;
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return errno == ENOENT || errno == ENOTDIR ||
               fail(error, "cannot read %s: %s", file->path, strerror(errno));
    ssize_t size = read(descriptor, text, sizeof text);
    close(descriptor);

    json_t *content = json_loadb(text, GREATER(size, 0), 0, NULL);
    json_int_t version = json_integer_value(json_object_get(content, "version"));
    if (version == FILE_VERSION) {
        *root = content;
        return true;
    }
    json_decref(content);
    return fail(error, "%s is %s", file->path, version > FILE_VERSION ? "from a later release" : "damaged");
}

// The file takes its name before it is synced. Syncing can take seconds on a USB stick, and a stop in that
// time would otherwise lose the file and leave the draft behind.
bool card_file_write(const struct card_file *file, json_t *root, enum sync sync, struct error *error)
{
    struct card_file draft;
    int descriptor = open_draft(file, &draft, error);
    json_object_set_new(root, "version", json_integer(FILE_VERSION));
    bool written = descriptor >= 0 && json_dumpfd(root, descriptor, 0) == 0 &&
                   rename(draft.path, file->path) == 0 && (sync == SYNC_LATER || fsync(descriptor) == 0);
    if (!written && descriptor >= 0) {
        fail(error, "cannot write %s: %s", file->path, strerror(errno));
        unlink(draft.path);
    }
    if (descriptor >= 0)
        close(descriptor);
    json_decref(root);
    return written;
}

bool card_file_remove(const struct card_file *file, struct error *error)
{
    return unlink(file->path) == 0 || errno == ENOENT ||
           fail(error, "cannot delete %s: %s", file->path, strerror(errno));
}

struct card_ids card_files_list(const char *folder, const char *kind)
{
    static const char suffix[] = ".json";
    struct card_ids ids = {0};
    struct dirent **entries = NULL;
    size_t start = strlen(kind) + 1;
    for (int i = 0, count = scandir(folder, &entries, NULL, alphasort); i < count; free(entries[i++])) {
        const char *name = entries[i]->d_name;
        size_t length = strlen(name), id_length = length - start - strlen(suffix);
        if (length > start + strlen(suffix) && id_length < sizeof *ids.ids && ids.count < DEVICES_MAX &&
            strncmp(name, kind, start - 1) == 0 && name[start - 1] == '-' &&
            strcmp(name + start + id_length, suffix) == 0 && strspn(name, CARD_ID_CHARACTERS) == length)
            memcpy(ids.ids[ids.count++], name + start, id_length);
    }
    free(entries);
    return ids;
}
