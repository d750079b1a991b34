// A reload is one transaction. First the settings are read and checked, and the devices chosen, on one of
// libuv's threads, since a file or the driver may block. Then the loop's thread puts that very copy in force,
// all of it or none. Last, on libuv's thread again, the cards are claimed, or their tuning is undone. The
// log, systemd and any `adit reload` that asked are told the outcome.
#pragma once

#include <uv.h>

#include "daemon/device_selection.h"

// Puts checked settings in force, or fails and changes nothing. After a success, `config` lasts until the
// next success or reloader_destroy. `list` lasts only for the call.
typedef bool reload_apply(void *context, const struct config *config, const struct device_list *list,
                          struct error *error);

// Begins to listen for `adit reload`. All calls are for the loop's thread.
struct reloader *reloader_start(uv_loop_t *loop, reload_apply *apply, void *context);

// For a SIGHUP. If a reload is under way, another follows it, because the file may have changed meanwhile.
void reloader_request(struct reloader *reloader);

// No reload takes effect after this.
void reloader_close(struct reloader *reloader);

// Call it once the loop has ended, and nothing uses the settings any more.
void reloader_destroy(struct reloader *reloader);
