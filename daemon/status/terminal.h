// Prints the /status of miners as tables, for `adit status`. That JSON comes from the network, perhaps from
// another version of adit: any field may be missing or of the wrong type, and no text may steer the terminal.
#pragma once

#include <jansson.h>
#include <stdio.h>

// One miner, with a row for each device.
void terminal_print_rig(const json_t *status, FILE *out);

// A row for each rig, and a total for each algorithm. `rigs` is an array of objects with an `address`, and
// either a `status` or an `error`. One with neither has not answered yet.
void terminal_print_farm(const json_t *rigs, FILE *out);
