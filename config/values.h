// Readers for the values of the rig's options.
#pragma once

#include "config/option.h"

option_reader read_text, read_switch, read_inverted_switch, read_number, read_seconds, read_hex_argument,
    read_log_format, read_api;

// Its field is the whole struct config.
option_reader read_devices;

// Reads the address of a miner's status endpoint. A port alone is on loopback. Where the port is left out,
// it is 0 in the result.
bool endpoint_read(const char *text, struct address *address, struct error *error);
