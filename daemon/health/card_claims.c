#include "daemon/health/card_claims.h"

#include <errno.h>
#include <pwd.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <systemd/sd-login.h>
#include <unistd.h>

#include "daemon/system/log.h"
#include "gpu/base/bytes.h"
#include "gpu/runtime/sysfs.h"

static struct claim {
    char pci[sizeof((struct device *)0)->pci];
    int socket;
} claims[DEVICES_MAX];
static size_t claim_count;

// The name is a hash of the card's folder in /sys, which tells it apart from every other card.
static struct sockaddr_un address_of(const struct device *card)
{
    char folder[PATH_MAX];
    uint8_t hash[crypto_generichash_BYTES_MIN];
    int length = snprintf(folder, sizeof folder, "%s" PCI_DEVICES "/%s", system_root(), card->pci);
    crypto_generichash(hash, sizeof hash, (uint8_t *)folder, LESSER((size_t)length, sizeof folder), NULL, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    hex_encode(stpcpy(address.sun_path + 1, "adit/card/"), hash, sizeof hash);
    return address;
}

// The kernel tells who listens, so the holder need not answer.
static void report_holder(const struct device *card, int probe, const struct sockaddr_un *address)
{
    struct ucred holder;
    char who[256] = "another adit", *unit = NULL, names[1024];
    struct passwd entry, *user = NULL;
    if (connect(probe, (const struct sockaddr *)address, sizeof *address) == 0 &&
        getsockopt(probe, SOL_SOCKET, SO_PEERCRED, &holder, &(socklen_t){sizeof holder}) == 0 && holder.pid) {
        bool is_service =
            sd_pid_get_unit(holder.pid, &unit) >= 0 && strncmp(unit, "adit", strlen("adit")) == 0;
        getpwuid_r(holder.uid, &entry, names, sizeof names, &user);
        snprintf(who, sizeof who, "%s (process %d%s%s)", is_service ? unit : "another adit", (int)holder.pid,
                 user ? " of the user " : "", user ? user->pw_name : "");
        free(unit);
    }
    log_warning("%s is busy: %s already uses it, so the two share its speed and memory; give each its own "
                "--devices",
                device_title(card).text, who);
}

static void claim(const struct device *card)
{
    for (size_t i = 0; i < claim_count; i++)
        if (strcmp(claims[i].pci, card->pci) == 0)
            return;
    struct sockaddr_un address = address_of(card);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0)
        return;
    if (bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
        listen(listener, SOMAXCONN) == 0) {
        claims[claim_count].socket = listener;
        memcpy(claims[claim_count++].pci, card->pci, sizeof card->pci);
        return;
    }
    if (errno == EADDRINUSE)
        report_holder(card, listener, &address);
    close(listener);
}

static bool is_in_use(const struct device_list *list, size_t place)
{
    return list->devices[place].is_gpu && !list->missing[place] && !list->unusable[place];
}

void card_claims_update(const struct device_list *list)
{
    for (size_t i = claim_count; i-- > 0;) {
        bool is_kept = false;
        for (size_t place = 0; place < list->count; place++)
            is_kept |= is_in_use(list, place) && strcmp(list->devices[place].pci, claims[i].pci) == 0;
        if (!is_kept) {
            close(claims[i].socket);
            claims[i] = claims[--claim_count];
        }
    }
    for (size_t place = 0; place < list->count; place++)
        if (is_in_use(list, place))
            claim(&list->devices[place]);
}
