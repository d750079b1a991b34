// Known solutions of BeamHash III, so that tests of the daemon need neither a GPU nor minutes.
#include "gpu/base/bytes.h"
#include "gpu/host/parallel.h"
#include "gpu/pow/index_tree.h"
#include "tests/standins/standins.h"

enum { HEADER_SIZE = 32, INDICES = 32, INDEX_BITS = 25 };

// The host solver found these.
static const struct {
    uint64_t nonce;
    const char *solution;
} known[] = {
    {0, "182d21b206c9a7ad2bd19fefd51c00359a04ef2e3edac96fd98ceb7bdccc307b2b76bd"
        "18f69f61d20b5c962d634642056a8bdb5d324262c8872a4d57fa9bbe36c5c3244b0be3"
        "e96e5ed7ed72e23ceed4dd1d59cf8141d37aeba266e466a5489e3708549e00000000"},
    {0, "7b661c7a549b37275a235dad5d6e960e9d06e705eb66750cdfcd7d2cae3889738f041b"
        "f6ffc60d8c90422cad3a776b1abdf1ddd84f2272dcc85c174313711c492ab306a0b4cf"
        "92535492d9519666c22a924f7ed7a43967bd579f12d6dda6947b4b2e08cd00000000"},
    {0, "eadf012cea5b7c3a80c320705e2342a0dac8d80d891f5f32c1eca2696459117b83655b"
        "74e559214591cacd2d7f04e6e1a3fa8f1147785fc1ea9c4dd337d61ce58e461d92e813"
        "87be1fdfeb1d2a7bb80e88cfaab76d74a99fb8d70a4b5661fd4843cb22b400000000"},
    {1, "ade604aaac0f3e37f16576edcb9d92677a338f2a04efaa1aff4b734bca1de9083cc951"
        "79fbbabff9cded82380e8c3fe3c6f7ca7829eaec6925806d01cd0b93e712c993656eeb"
        "33d57226ca3ea9353e7acd19653e42f62605cc784d25e7637d1d3e3c70be00000000"},
    {1, "141826eaa7affcfee129f9cb7c8a82ea8d7299038ce1ce2ac73957460a093f715c0366"
        "1d83fd4d17265744e95ee0a35a2da4978739c68a95356d515209b7e447f3648bd01b36"
        "e79ac436f5034db3c8d4b86547aeab90c3b9a0a9b7b0d7b09ee2ed5d19f000000000"},
    {2, "d63101f6b869d83ba3c1d3eff9d494295d9dfe56d0c30328d9119c1734ca82e4e2d909"
        "70c2a9292b8c4dceaea0d343d82ab5feb804c27f740c4485520b429f92b623ff19fa8f"
        "6d9ee38acdfc89135ee3584822456a06c52cea60e4b7e77d2862a652bb9a00000000"},
    {2, "f30c189ea70aaedc8ca13ae55dd5b144a74ae17b299825015ab9f8185418b5e0c975ba"
        "0906c7e662632c9b1a16b34292d18a565c29e025418978cb6863cf3d0cb5ea0049358e"
        "01b669a18c04ee516647dbcbbaa6ba578f9a6a894a82d23665b2dbee94bf00000000"},
    {2, "688206849be60af9bfb05c0d5ab9870546a8e2ded82369286098833548d2c8718ee2a2"
        "8fa8e6f9694c3950e9c2a2df3a85cba985202a8fb6408670f276bceaa88324796ccc98"
        "b5a9f552bed0bc6e28f749975244bca34319946a2bf1bdb071e654e88ab000000000"},
};

static void replay(struct host_solver *host)
{
    const struct puzzle *puzzle = &host->search.puzzle;
    for (size_t i = 0; i < HEADER_SIZE; i++)
        if (puzzle->header[i] != i)
            return;
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        uint8_t solution[SOLUTION_MAX];
        uint32_t indices[INDICES], mirrored[INDICES];
        if (known[i].nonce != load_be64(puzzle->nonce) ||
            !hex_decode_exactly(known[i].solution, solution, puzzle->algo->solution_size))
            continue;
        // As a GPU may: out of order, and more than once.
        index_tree_unpack(solution, INDICES, INDEX_BITS, LOW_BIT_FIRST, indices);
        for (size_t at = 0; at < INDICES; at++)
            mirrored[at] = indices[INDICES - 1 - at];
        host_report(host, mirrored);
        host_report(host, indices);
    }
}

static struct solver *create(const struct solver_setup *setup, struct error *error)
{
    return host_create(sizeof(struct host_solver), setup, 0, replay, error);
}

const struct solver_ops replayed_beamhash3 = HOST_SOLVER_OPS(create, host_destroy);
