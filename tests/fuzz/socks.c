// A proxy's replies, to a client whose login and host are as long as they can be.
#include "stratum/transport/socks.h"

#include <assert.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct proxy_settings proxy = {0};
    struct address destination = {0};
    memset(proxy.user, 'u', sizeof proxy.user - 1);
    memset(proxy.password, 'p', sizeof proxy.password - 1);
    memset(destination.host, 'h', sizeof destination.host - 1);
    struct socks socks;
    struct error error;
    socks_start(&socks, &proxy, &destination);
    for (size_t i = 0; i < size && socks.step != SOCKS_DONE; i++) {
        assert(socks.output_size <= sizeof socks.output && socks.reply_size < sizeof socks.reply);
        socks.output_size = 0;
        if (!socks_feed(&socks, bytes[i], &error))
            break;
    }
    return 0;
}
