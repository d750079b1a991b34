#include "stratum/dialect_cache.h"

#include <fcntl.h>
#include <sodium.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gpu/base/bytes.h"
#include "stratum/transport/background.h"

enum { NAME_HASH_BYTES = 8 };

struct entry {
    char folder[PATH_SIZE], path[PATH_SIZE + 32];
    const struct dialect *dialect;
};

// Returns false for a pool of which there is nothing to remember. There is something where its dialect has to
// be guessed, and where only its jobs can name the personalisation: that they once did shows that the
// operator need not.
static bool find_entry(struct entry *entry, const struct stratum_settings *settings,
                       const struct pool_settings *pool)
{
    const struct algo *algo = settings->algo;
    bool guessed = dialect_next(algo, pool, dialect_next(algo, pool, NULL));
    bool names_personal = algo->protocol == PROTOCOL_ZCASH && !algo->personal && !*settings->personal;
    if (!*settings->state_dir || (!guessed && !names_personal))
        return false;
    char address[ADDRESS_TEXT_SIZE], key[ADDRESS_TEXT_SIZE + 64], name[HEX_SIZE(NAME_HASH_BYTES)];
    uint8_t hash[crypto_hash_sha256_BYTES];
    snprintf(key, sizeof key, "%s %s", algo->name, address_format(address, &pool->address));
    crypto_hash_sha256(hash, (const uint8_t *)key, strlen(key));
    memcpy(entry->folder, settings->state_dir, sizeof entry->folder);
    snprintf(entry->path, sizeof entry->path, "%s/dialect-%s", settings->state_dir,
             hex_encode(name, hash, NAME_HASH_BYTES));
    return true;
}

const struct dialect *dialect_cache_load(const struct stratum_settings *settings,
                                         const struct pool_settings *pool)
{
    struct entry entry;
    int file = find_entry(&entry, settings, pool) ? open(entry.path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (file < 0)
        return NULL;
    char name[64] = "";
    ssize_t size = read(file, name, sizeof name - 1);
    close(file);
    name[size > 0 ? strcspn(name, "\n") : 0] = '\0';
    const struct dialect *dialect = dialect_next(settings->algo, pool, NULL);
    while (dialect && strcmp(dialect->name, name) != 0)
        dialect = dialect_next(settings->algo, pool, dialect);
    return dialect;
}

static void write_entry(void *data)
{
    const struct entry *entry = data;
    mkdir(entry->folder, 0755);
    int file = open(entry->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0644);
    if (file >= 0) {
        dprintf(file, "%s\n", entry->dialect->name);
        close(file);
    }
}

void dialect_cache_save(uv_loop_t *loop, const struct stratum_settings *settings,
                        const struct pool_settings *pool, const struct dialect *dialect)
{
    struct entry *entry = must(malloc(sizeof *entry));
    entry->dialect = dialect;
    if (find_entry(entry, settings, pool))
        background_start(loop, &(struct background_call){write_entry, NULL, free, entry}, &(struct error){0});
    else
        free(entry);
}
