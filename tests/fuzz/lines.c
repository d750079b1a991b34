// The framer must give the same lines, and the same verdict, however the stream is cut.
#include "stratum/transport/lines.h"

#include <assert.h>
#include <sodium.h>
#include <string.h>

static void absorb(void *hash, const char *line, size_t size)
{
    assert(size > 0 && size <= LINE_BYTES_MAX && !memchr(line, '\n', size) && line[size - 1] != '\r');
    crypto_generichash_update(hash, (const uint8_t *)&size, sizeof size);
    crypto_generichash_update(hash, (const uint8_t *)line, size);
}

static uint64_t digest_of(const char *bytes, size_t size, size_t step, bool near_limit)
{
    static const char filler[LINE_BYTES_MAX - 100];
    struct lines lines = {0};
    struct error error;
    crypto_generichash_state hash;
    uint64_t digest[2];
    crypto_generichash_init(&hash, NULL, 0, sizeof digest);
    bool fits = lines_feed(&lines, filler, near_limit ? sizeof filler : 0, absorb, &hash, &error);
    for (size_t at = 0; fits && at < size; at += step)
        fits = lines_feed(&lines, bytes + at, LESSER(step, size - at), absorb, &hash, &error);
    lines_free(&lines);
    crypto_generichash_final(&hash, (uint8_t *)digest, sizeof digest);
    return digest[0] + fits;
}

// The first byte picks the cut, and whether the stream starts with a line that is almost too long.
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size == 0)
        return 0;
    const char *stream = (const char *)bytes + 1;
    bool near_limit = *bytes == UINT8_MAX;
    assert(digest_of(stream, size - 1, size, near_limit) ==
           digest_of(stream, size - 1, 1 + *bytes % 32, near_limit));
    return 0;
}
