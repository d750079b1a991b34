// What the daemon and a solver process say to each other. Both run the same program file, so structs travel
// as they are, one to a packet. Pointers in them mean nothing on the other side, and are sent as NULL.
//
//     request     reply
//     OPEN        OPENED for a GPU; none for the CPU
//     CREATE      any number of BUSY and NOTE, then READY or FAILED
//     RETARGET    the same
//     CANCEL      none; it makes a CREATE or RETARGET, or a search on the CPU, end soon
//     QUEUE       FOUND or FAILED, in the order of the searches; it may wait for more searches or a COLLECT
//     WITHDRAW    none; the searches that have not been launched are answered as cut short
//     COLLECT     none; it tells that the daemon waits for an answer, and is sent only for a GPU
//     DESTROY     none
#pragma once

#include <sys/types.h>

#include "gpu/solver.h"

// A packet must fit the socket's buffer. The largest candidates have 512 words, and a search finds about two.
enum { LAYOUT_NAME_SIZE = 64, FOUND_WORDS_MAX = 16384 };

enum request_kind {
    REQUEST_OPEN,
    REQUEST_CREATE,
    REQUEST_RETARGET,
    REQUEST_CANCEL,
    REQUEST_QUEUE,
    REQUEST_WITHDRAW,
    REQUEST_COLLECT,
    REQUEST_DESTROY,
};

struct request {
    enum request_kind kind;
    union {
        struct device open;
        struct {
            struct solver_setup setup;
            char algo[32], layout[LAYOUT_NAME_SIZE];
            unsigned epoch; // of the dataset, whose descriptor comes with the packet
        } create;
        uint64_t period;
        struct search search;
        uint64_t answers; // the number of the answer that the daemon waits for; a solver's first is 1
    };
};

enum reply_kind { REPLY_OPENED, REPLY_BUSY, REPLY_NOTE, REPLY_READY, REPLY_FOUND, REPLY_FAILED };

struct reply {
    uint32_t kind;
    union {
        struct {
            uint32_t presence; // an enum gpu_presence
            struct device gpu;
            struct error error;
        } opened;
        char note[256];
        struct {
            struct solver solver;
            char layout[LAYOUT_NAME_SIZE];
        } ready;
        struct {
            uint32_t count, lost, word_count, cut_short;
            double began, ended;
            uint32_t words[FOUND_WORDS_MAX];
        } found;
        struct error failure;
    };
};

// The bytes of it that travel.
size_t reply_size(const struct reply *reply);

// Never waits: a child that does not read its requests has failed. `descriptor` is -1 for none.
bool request_send(int socket, const struct request *request, int descriptor);

// Waits for one. Returns false once the daemon has hung up. `descriptor` is -1 where none came.
bool request_receive(int socket, struct request *request, int *descriptor);

enum receipt { RECEIVED_REPLY, RECEIVED_NOTHING, RECEIVED_NONSENSE, RECEIVED_END };

// Whether the next reply has come, and is of that kind.
bool reply_is_waiting(int socket, enum reply_kind kind);

// Waits for a reply, but no longer than `milliseconds`. A process whose memory is damaged can send anything,
// so this checks the reply's form and makes its texts printable.
enum receipt reply_receive(int socket, struct reply *reply, int milliseconds);
