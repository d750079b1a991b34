#include "gpu/host/solvers.h"
#include "tests/standins/standins.h"

const struct solver_kind solver_kinds[] = {
    {"equihash48_5", true, "wide", &fake_gpu_wide},
    {"equihash48_5 equihash96_5 beamhash3 sha256d scrypt shallenge ethash etchash kawpow firopow meowpow "
     "autolykos2",
     true, "lean", &fake_gpu_lean},
    {"beamhash3", false, "replay", &replayed_beamhash3},
    {"equihash48_5 equihash96_5", false, "host", &host_wagner},
    {"beamhash2 equihash144_5", false, "endless", &endless_search},
    {"sha256d", false, "host", &host_sha256d},
    {"scrypt", false, "host", &host_scrypt},
    {"shallenge", false, "host", &host_shallenge},
    {"ethash etchash", false, "host", &host_ethash},
    {"kawpow firopow meowpow", false, "host", &host_kawpow},
    {"autolykos2", false, "host", &host_autolykos},
    {0},
};
