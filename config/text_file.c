#include "config/text_file.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// Nothing in an item changes once it is in the list, and no item is ever removed.
struct kept_text {
    struct kept_text *next;
    char *path, *text;
    size_t size;
};

static struct kept_text *kept_texts;
static pthread_mutex_t kept_texts_lock = PTHREAD_MUTEX_INITIALIZER;

static char *copy_of(const char *text, size_t size)
{
    return memcpy(must(calloc(size + 1, 1)), text, size);
}

static const struct kept_text *find_kept(const char *path)
{
    pthread_mutex_lock(&kept_texts_lock);
    const struct kept_text *kept = kept_texts;
    pthread_mutex_unlock(&kept_texts_lock);
    while (kept && strcmp(kept->path, path) != 0)
        kept = kept->next;
    return kept;
}

static void keep(const char *path, const char *text, size_t size)
{
    struct kept_text *kept = must(malloc(sizeof *kept));
    pthread_mutex_lock(&kept_texts_lock);
    *kept = (struct kept_text){kept_texts, must(strdup(path)), copy_of(text, size), size};
    kept_texts = kept;
    pthread_mutex_unlock(&kept_texts_lock);
}

// `text` has room for one byte more than the limit, which shows whether the file goes on.
static bool read_whole(FILE *file, const char *path, char *text, size_t limit, size_t *size,
                       struct error *error)
{
    *size = fread(text, 1, limit + 1, file);
    if (ferror(file))
        return fail(error, "cannot read %s: %s", path, strerror(errno));
    if (*size > limit)
        return fail(error, "%s is larger than %zu bytes", path, limit);
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0) {
        *size -= 3;
        memmove(text, text + 3, *size + 1);
    }
    struct stat status;
    if (*size && fstat(fileno(file), &status) == 0 && !S_ISREG(status.st_mode))
        keep(path, text, *size);
    return true;
}

char *text_file_load(const char *path, size_t limit, size_t *size, struct error *error)
{
    struct stat status;
    const struct kept_text *kept = find_kept(path);
    if (kept && !(stat(path, &status) == 0 && S_ISREG(status.st_mode))) { // a file may have replaced the pipe
        *size = kept->size;
        return copy_of(kept->text, kept->size);
    }
    FILE *file = fopen(path, "re");
    if (!file) {
        fail(error, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    char *text = must(calloc(limit + 2, 1));
    bool loaded = read_whole(file, path, text, limit, size, error);
    fclose(file);
    if (loaded)
        return text;
    free(text);
    return NULL;
}
