// What a card's sensors tell at one moment.
#pragma once

#include <math.h>
#include <stdbool.h>

// What holds a card's clocks down.
enum throttle {
    THROTTLE_POWER_LIMIT,
    THROTTLE_CLOCK_SETTING,
    THROTTLE_TEMPERATURE,
    THROTTLE_POWER_BRAKE, // a signal from the power supply
    THROTTLE_HARDWARE,    // the card has at least halved its clock, and does not say why
    THROTTLES,
};

// NAN for what the card does not tell.
struct reading {
    double celsius; // the one that the limits apply to, which AMD calls the edge
    double watts, fan_percent;
    double junction_celsius, memory_celsius;
    double core_mhz, memory_mhz;
    double power_limit_watts;
    double pcie_generation, pcie_lanes; // of the link as it is now; an idle card slows it down
    bool tells_throttles;
    unsigned throttles; // bit n for enum throttle's n
    char driver[80];    // its name and version, such as "NVIDIA 580.95.05"; empty if not known
};

// TODO: goes when daemon/workers/supervisor.c uses READING_UNKNOWN.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define READING_UNKNOWN ((struct reading){NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, false, 0, ""})
