// `adit reload`: what SIGHUP asks of a miner, but with an exit status that tells the outcome. The systemd
// units use it, so that `systemctl reload` fails when the reload does.
#include "config/config.h"
#include "daemon/commands/commands.h"
#include "daemon/reload_socket.h"
#include "daemon/system/log.h"

int command_reload(const struct config *config)
{
    if (!config->pid) {
        log_error("`adit reload` needs the miner's --pid; for the service, use `systemctl reload adit`");
        return EXIT_USAGE;
    }
    struct error error;
    if (!reload_socket_ask((pid_t)config->pid, &error)) {
        log_error("%s", error.text);
        return EXIT_FAILED;
    }
    puts("The miner has taken the new settings.");
    return EXIT_DONE;
}
