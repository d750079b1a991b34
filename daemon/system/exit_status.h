// The program's exit statuses. Scripts and the systemd units rely on these numbers.
#pragma once

enum exit_status {
    EXIT_DONE = 0, // or stopped by a signal
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,  // wrong usage or config; systemd does not restart after this one
    EXIT_DEVICE = 3, // no device can be used
};
