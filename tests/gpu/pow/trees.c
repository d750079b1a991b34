// The verifiers of the Wagner family, on solutions that adit found and an independent verifier confirmed.
#include "gpu/base/bytes.h"
#include "gpu/pow/equihash.h"
#include "gpu/pow/index_tree.h"
#include "tests/gpu/fixtures.h"
#include "tests/suite.h"

// Of `counting_puzzle`, with this first byte in the nonce.
static const struct answer {
    const char *algo;
    uint8_t nonce;
    const char *hash, *solution;
} answers[] = {
    {"beamhash1", 0, "b642ec9afa71f176cd7955710402052a248af6bfb9ce974c85276fe14208fbf8",
     "00980f33343826de64ab66a85000a8bab2e76491c80109904c39129290b165b0b4881f324ae6a23c50ab76f7f645bc341b33"
     "a0b32fde318d6ede749de3b20ed95494b32e6869358ae525e6c37dc043575fa017f5d45a80d66678b65cd758332c6259a7e3"
     "3bf02bdd"},
    {"beamhash2", 0, "408f9ef63ce45d861717abd8a7b4f98f21b053a1a759b89a691882f29789f176",
     "003d81c29436f040f170379ccb033dcc821c44f058c8106e22cd0a75fa43bec8111310c8786c360b2f0147e485218ff67c6c"
     "c2b1041dc3c7f522413fc2a0733ec807ec9c06a7fbc09b82d86fc090055bf686304e315e19c06779370a8d7b460810c15b02"
     "7c64a140"},
    {"beamhash3", 0, "1b19125a2173d10fb7e893cb1f4bf07714040fee2e66c52275310bca2a1b8112",
     "182d21b206c9a7ad2bd19fefd51c00359a04ef2e3edac96fd98ceb7bdccc307b2b76bd18f69f61d20b5c962d634642056a8b"
     "db5d324262c8872a4d57fa9bbe36c5c3244b0be3e96e5ed7ed72e23ceed4dd1d59cf8141d37aeba266e466a5489e3708549e"
     "00000000"},
    {"equihash125_4", 0, "4e11c4465f4ff3db212d630f5c40a3c9d60385047d7b7bbb8743b03f216b9515",
     "08b3cc0777f321b7274072f86c0983c3550f051646f1ab44983157c894f99a064e217157eac1b88adc73349158ac6cd183cf"
     "df0b"},
    {"equihash144_5", 0, "7c2610d2e8a6af52048aec13ee707d9ab3c2db202b813b5c6e373680dfb504d7",
     "0102d93f886687bbdf510e26406feb34870fa44f187ccf097706d64c9ea1cf4b1e870e2913e0eeee62e542df0fa481d57e28"
     "0326c9ac5f6db3b15afabd7505f5001668981b314175de7e410f0fe81e94774f191b9fbc5024276d3c95d5029c4501b2e96f"},
    {"equihash192_7", 0, "666e1b5d1f959f579d82c881400e7dba6dc9670df9e8482a9cd4625b91ed769b",
     "04bee97ba16a458aa119009894f6b25a9870cb244ae1f7b2282d2e7b52503e99d671fb86ac143fd5f40fb1c543564ff48973"
     "04f5b372127ec836b2d8cb39b95805bcd220db5f562fb3bb3f0fdb18659f4be6d4b075decba74a98b3b7132eacba33d5f906"
     "1677c70cc6049cded2502009525689d5572358beef1499021a25c44f584f725186a45c1aed737222fbeb4fde02bad1ffd619"
     "1746453eea8f08edd97b4a61c5992b64aa13ceaa26b775c15934dc73b0c8da10caa8feddd3a4bbe5fe6925c955564bfaa411"
     "057521e4e6fe480f8a37c0a0415a741fbcddc5672ccceed8bd1e3d26fa73726768f0ddd075a48f9a8649272eca7f07b7d0f8"
     "14af96130fd16c1680560d37a638c4c398228ef0cd19827c713c4f3a5001559670e9939040b744221d87472af75affd12bfa"
     "07adab8b011a0c79c095d38bd2dc67c785c7a61699ab5f29821a53175fd95e0dc12a0ebfdde3d3207e1a48d9aa434543cb9d"
     "20df879a0b59c857dc0b997a04455287e3fe65d9844b5590555644f2d3627662e05fb1fc95a806c055e3d7a68981a3ce1685"},
    {"equihash200_9", 1, "bbd566d49901e535ec36961ecf2ba88107c4167036d56ed02f6a06d8e17d1ac3",
     "00611cc91098ba65c13340971d2714307b2eafa69a1b127a0dd664350d4cfeb65bfff75459b35d519e1105f2d510c0490bfe"
     "48ca60b15f472d28f7aa2f40445299760e9f3756f5c125898450db1b1eee66b7ad711298f3342a1c473d58b6934e52f22a4d"
     "9c2a12353b1a732b08298db4b1d757b333152edc5ed4a4db41b6180633ba9ddb4e6da8a8448dee7b147d7b39fc6f4138f2c3"
     "198f99ddb3986854a7ea767aa5a3c9d866440152c297c7db7b93f194b41af6f5d3554ae60a5edd155d3d014191f9ff9067b2"
     "f7ea61587e970a9abb2d051b33fb632076bf60bf408049b3b8d33c4e5dac4c09e2ac7ff873762f9ce211ef6d4ad2e17f0399"
     "7317093b7a8583de9a4343b7e4039ed34cb69059ba7e2832069697ccd8e5670d5294aca4af654e773edd16c50bcd42670feb"
     "6f5feecb9385494dae33719e3bcadf1dfcd57012f1a24b95e3c736453a3cd5fff33b504306cbca0861e53d1f9aca11890e2d"
     "87d9a5c3f04d9809d2edd6889d584fc963346f0ea6e4253adb3d24d208833f482aa243adb78cf253fddd6228cce0885b4d27"
     "c10dd024a42c67f681b28d047777b1b790cf4b730dc3b52e648737f6e997a26c5163cd82694c5e81b41261ea3f989817e7fc"
     "6cb580a969366ae8311d444119f62c32e0195178ecae35348cd80ff60b89bac29446e085a019ea29f3e518bb1e6c63dc47d8"
     "3a1ee3c50a000d0f8ad9d24dca62566a23cfa3c38e6adf543313b74d5aa5aa5e15b9a5c1b83a42d87480b648db9826040f3e"
     "de8a7dd35c52050be56a23fe2ff11ed87742f38629fc1b72d74d463673f87820a5cf26d5b8671620d2e11a328039a4b8d23f"
     "aafd3835b2689741db2b8dee7ef1aa89718401b3f408b7a7a238729c05de30499e4e9dab92cbee98f5b6344e5a3a24e93b4a"
     "b530fb2b2b21dc1d7f4d83f6aa0376a961dc129ce4bd035fe425d70a7244a8cf47ae834c8cee1787d5fd6932ad6f9ce3d4ce"
     "e9d478e34f9ef5a94a6297ffecc1139859dbf887f39d2cf7b1eb5225cac1071111e57e14ff12c9d0f8e6f3f29da1836058a3"
     "d25421bb49371207dd142198d809a942c207014239ef0867bca68418011b94f428977f66a81290a341d7911d4d7f8fdc2433"
     "cf1010afd7e7c8da8414354f0d1987a51bf3132e0c173dd72c573bb7555590ff70cd41e1de36a5e104bb7d6b041502b0bbbf"
     "52186545acecb4a8b0ab4f135f7f8e972eabefe51bf3983c46ed9f5cfa1df5ba06a404f9e1ef315fcf11f1ccf568a1825b07"
     "3f2b8d74eb172c5a2851a1a8d038ec6a5cbb56a93cfa0edb074748b9b19bb267832b207df322517c8e3df514cd286967f6e1"
     "15ff72f1ba87ddb3659dca3c0215deb70c33d2338c841b173ff4e4151bafae1f12c43972d22cc4917b3f586fd9abc7d570d5"
     "c115a981c8f3e7c206546ad8b62d2ac36cd878e030e441466ece3f1ccb27fd05e14be9a925d189255855b11455a46e9e375d"
     "0b78c3d88c8a25d7520114b8ac6890fa2e7cbe98483d87a30d0c96bedb9c7f9445a52ff8cdf72f9eef751299e6040b0e9969"
     "73a0128f2964336cbfd37c23b9184d22a96d227487d2ccf3ba3ae38f2e94659fa9702cc44efbeb36c8cde423740cf7cde811"
     "9962ddc686310ea5f5dd4f43db3c06271af6e9794f81ed9e99bb07d8b4a4e2666745bc0c052b81a9cf0f4cf13f88cc2cc1bc"
     "ca27a920d7789a247eb3c08d5627f75a2f0d237cfc617d5eb34395c8486074fe08d67e0fb7e5d22cd64ee24aa1b07b5eec44"
     "f2287b7e11cc657dcc7e17dee5330495293bf9b1533006d4420f1cd75b6a3436e1d7282052b8a0eeb1468c50428945e4c99c"
     "de42248f344889f70bd9eb6b4326b6a304cf2035b932302ead52e1368daff3e3e2d4fe35c8ba09b3fbb40cf9"},
    {"equihash48_5", 0, "87a04fc061b0859995d575ca56689fdcac3deb4b20b0df34e34f6942c59c343f",
     "10b2693a82b7d0c2a63de461fd643639893328a5dd3465d715b12b3353dd4ff644467fb6"},
    {"equihash96_5", 0, "f5f9a203a8054be518dd7530f860b562ebfb4bd054d86043de88f42caebdf90a",
     "05baa67989805a65622f26a95cd047ac0b1c51d8531eac314cf36d63f44a4dfd3fda123f9e663724dc44114511f1b89021aa"
     "761f2452a389157a4254c5e511b9d1fd00bb"},
};

static struct proof proof_of(const struct answer *answer)
{
    struct proof proof = {.puzzle = counting_puzzle(answer->algo)};
    proof.puzzle.nonce[0] = answer->nonce;
    ck_assert(hex_decode_exactly(answer->solution, proof.solution, proof.puzzle.algo->solution_size));
    return proof;
}

static enum flaw flaw_of(const struct proof *proof)
{
    struct hash256 hash;
    return proof->puzzle.algo->verify(proof, &hash);
}

static unsigned index_bits(const struct algo *algo)
{
    return algo->equihash.n ? algo->equihash.n / (algo->equihash.k + 1) + 1 : 25;
}

static enum bit_order order_of(const struct algo *algo)
{
    return algo->equihash.n ? HIGH_BIT_FIRST : LOW_BIT_FIRST;
}

static void unpack(const struct proof *proof, uint32_t *indices)
{
    const struct algo *algo = proof->puzzle.algo;
    index_tree_unpack(proof->solution, algo->candidate_words, index_bits(algo), order_of(algo), indices);
}

static enum flaw flaw_with(struct proof proof, const uint32_t *indices)
{
    const struct algo *algo = proof.puzzle.algo;
    index_tree_pack(indices, algo->candidate_words, index_bits(algo), order_of(algo), proof.solution);
    return flaw_of(&proof);
}

START_TEST(known_solutions_are_valid_and_have_their_hashes)
{
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        struct proof proof = proof_of(&answers[i]);
        struct hash256 hash;
        ck_assert_int_eq(proof.puzzle.algo->verify(&proof, &hash), FLAW_NONE);
        ck_assert_str_eq(hex_of(&hash, sizeof hash), answers[i].hash);
    }
}
END_TEST

static void assert_bits_matter(struct proof *proof, uint8_t *bytes, size_t size, uint64_t *seed)
{
    for (int i = 0; i < 24; i++) {
        size_t bit = i == 0 ? 0 : i == 1 ? 8 * size - 1 : draw(seed) % (8 * size);
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        ck_assert_msg(flaw_of(proof) != FLAW_NONE, "%s, bit %zu", proof->puzzle.algo->name, bit);
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
}

START_TEST(one_changed_bit_in_any_field_spoils_a_proof)
{
    uint64_t seed = 6;
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        struct proof proof = proof_of(&answers[i]);
        const struct algo *algo = proof.puzzle.algo;
        assert_bits_matter(&proof, proof.puzzle.header, algo->header_size, &seed);
        assert_bits_matter(&proof, proof.puzzle.nonce, algo->nonce_size, &seed);
        assert_bits_matter(&proof, proof.solution, algo->solution_size, &seed);
        if (algo->protocol == PROTOCOL_ZCASH)
            assert_bits_matter(&proof, (uint8_t *)proof.puzzle.personal, PERSONAL_SIZE, &seed);
    }
}
END_TEST

static void swap_subtrees(uint32_t *left, size_t half)
{
    uint32_t kept[CANDIDATE_WORDS_MAX];
    memcpy(kept, left, half * sizeof *left);
    memcpy(left, left + half, half * sizeof *left);
    memcpy(left + half, kept, half * sizeof *left);
}

START_TEST(swapped_subtrees_are_refused_and_encoding_puts_them_back)
{
    uint64_t seed = 7;
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        struct proof proof = proof_of(&answers[i]);
        const struct algo *algo = proof.puzzle.algo;
        uint32_t one_swap[CANDIDATE_WORDS_MAX], every_swap[CANDIDATE_WORDS_MAX];
        unpack(&proof, every_swap);
        for (size_t half = 1; half < algo->candidate_words; half *= 2) {
            size_t at = draw(&seed) % algo->candidate_words & ~(2 * half - 1);
            unpack(&proof, one_swap);
            swap_subtrees(one_swap + at, half);
            swap_subtrees(every_swap + at, half);
            ck_assert_int_eq(flaw_with(proof, one_swap), FLAW_ORDER);
        }
        memset(proof.solution, 0xff, sizeof proof.solution);
        algo->encode(every_swap, &proof);
        ck_assert_str_eq(hex_of(proof.solution, algo->solution_size), answers[i].solution);
    }
}
END_TEST

// Two equal halves pass every test of the hashes.
START_TEST(repeated_indices_are_refused)
{
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        struct proof proof = proof_of(&answers[i]);
        uint32_t indices[CANDIDATE_WORDS_MAX];
        size_t half = proof.puzzle.algo->candidate_words / 2;
        unpack(&proof, indices);
        memcpy(indices + half, indices, half * sizeof *indices);
        ck_assert_int_eq(flaw_with(proof, indices), FLAW_REPEAT);
    }
}
END_TEST

START_TEST(beamhash2_has_fewer_leaves_than_its_fields_can_name)
{
    struct proof proof = proof_of(&answers[1]);
    uint32_t indices[CANDIDATE_WORDS_MAX];
    unpack(&proof, indices);
    indices[31] = 1U << 23;
    ck_assert_int_eq(flaw_with(proof, indices), FLAW_RANGE);
}
END_TEST

START_TEST(a_long_solution_has_a_three_byte_size_prefix)
{
    uint8_t bytes[EQUIHASH_PREFIXED_MAX];
    struct proof proof = {.puzzle = counting_puzzle("equihash200_9"), .solution = {0xaa}};
    ck_assert_uint_eq(equihash_prefixed_solution(&proof, bytes), 1347);
    ck_assert_str_eq(hex_of(bytes, 4), "fd4005aa");
    proof.puzzle = counting_puzzle("equihash144_5");
    ck_assert_uint_eq(equihash_prefixed_solution(&proof, bytes), 101);
    ck_assert_str_eq(hex_of(bytes, 2), "64aa");
}
END_TEST

SUITE("trees", known_solutions_are_valid_and_have_their_hashes, one_changed_bit_in_any_field_spoils_a_proof,
      swapped_subtrees_are_refused_and_encoding_puts_them_back, repeated_indices_are_refused,
      beamhash2_has_fewer_leaves_than_its_fields_can_name, a_long_solution_has_a_three_byte_size_prefix)
