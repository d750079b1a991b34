#include "gpu/pow/dataset.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool fail_to_hold(const struct algo *algo, unsigned epoch, struct error *error)
{
    const char *reason = strerror(errno);
    return fail_as(error, ERROR_NO_ROOM,
                   "found no room on the host (%s); the %s of %s epoch %u needs %zu MiB", reason,
                   algo->dataset->name, algo->title, epoch, (algo->dataset->bytes(algo, epoch) >> 20) + 1);
}

static bool never(void *context)
{
    (void)context;
    return false;
}

static bool fill(int fd, const struct algo *algo, unsigned epoch, bool (*cancelled)(void *), void *context,
                 struct error *error)
{
    size_t bytes = algo->dataset->bytes(algo, epoch);
    // The pages are claimed now, so that a lack of memory is an error here and not a SIGBUS during the build.
    errno = posix_fallocate(fd, 0, (off_t)bytes);
    void *content = errno ? MAP_FAILED : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (content == MAP_FAILED)
        return fail_to_hold(algo, epoch, error);
    // A child that another thread forks meanwhile must not inherit this mapping, which would prevent the
    // seal.
    madvise(content, bytes, MADV_DONTFORK);
    bool built = algo->dataset->build(algo, epoch, content, cancelled ? cancelled : never, context);
    munmap(content, bytes);
    if (!built)
        return fail_as(error, ERROR_CANCELLED, "cancelled");
    if (fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) < 0)
        return fail_to_hold(algo, epoch, error);
    return true;
}

struct dataset *dataset_build(const struct algo *algo, unsigned epoch, bool (*cancelled)(void *),
                              void *context, struct error *error)
{
    int fd = memfd_create("adit-dataset", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0) {
        fail_to_hold(algo, epoch, error);
        return NULL;
    }
    if (!fill(fd, algo, epoch, cancelled, context, error)) {
        close(fd);
        return NULL;
    }
    return dataset_map(algo, epoch, fd, error);
}

struct dataset *dataset_map(const struct algo *algo, unsigned epoch, int fd, struct error *error)
{
    size_t bytes = algo->dataset->bytes(algo, epoch);
    // Older kernels refuse a shared mapping of a sealed file. A private one that is only read shares its
    // pages.
    void *content = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, fd, 0);
    if (content == MAP_FAILED) {
        fail_to_hold(algo, epoch, error);
        close(fd);
        return NULL;
    }
    struct dataset *dataset = must(malloc(sizeof *dataset));
    *dataset = (struct dataset){algo, epoch, content, bytes, fd};
    return dataset;
}

void dataset_free(struct dataset *dataset)
{
    if (!dataset)
        return;
    munmap((void *)dataset->content, dataset->bytes);
    close(dataset->fd);
    free(dataset);
}
