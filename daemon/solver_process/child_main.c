#include "daemon/solver_process/child_main.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "daemon/solver_process/child_process.h"
#include "daemon/solver_process/launch_queue.h"
#include "daemon/solver_process/messages.h"
#include "gpu/base/clock.h"

enum { SOCKET = STDIN_FILENO };

static const double busy_every_seconds = 0.02;

static struct {
    struct device device;
    struct solver_setup setup;
    char layout[LAYOUT_NAME_SIZE];
    struct dataset *dataset;
    struct solver *solver;
    struct launch_queue queue;
    struct error error;
    struct reply reply;

    // A solver may ask from any thread whether it is cancelled.
    atomic_bool cancellable, cancelled;
    _Atomic double next_busy;
} self;

// A failure needs no handling: the next read finds that the daemon has gone.
static void send_reply(const void *reply, size_t size)
{
    while (send(SOCKET, reply, size, MSG_NOSIGNAL) < 0 && errno == EINTR)
        continue;
}

static void reply_with(enum reply_kind kind)
{
    self.reply.kind = kind;
    send_reply(&self.reply, reply_size(&self.reply));
}

static void reply_with_error(const struct error *error)
{
    self.reply.failure = *error;
    reply_with(REPLY_FAILED);
}

// The daemon's hanging up counts too.
static bool has_request(void)
{
    return poll(&(struct pollfd){.fd = SOCKET, .events = POLLIN}, 1, 0) > 0;
}

// Asking is a solver's sign of life during long work. The only request that can come meanwhile is a CANCEL.
static bool is_cancelled(void *unused)
{
    (void)unused;
    if (!self.cancellable)
        return false;
    double now = clock_now();
    if (now >= self.next_busy) {
        self.next_busy = now + busy_every_seconds;
        send_reply(&(uint32_t){REPLY_BUSY}, sizeof(uint32_t));
        if (has_request())
            self.cancelled = true;
    }
    return self.cancelled;
}

static void say(void *unused, const char *text)
{
    (void)unused;
    snprintf(self.reply.note, sizeof self.reply.note, "%s", text);
    reply_with(REPLY_NOTE);
}

static void open_device(const struct device *wanted)
{
    self.device = *wanted;
    if (!wanted->is_gpu)
        return;
    self.reply.opened.presence = gpu_open(&self.device, &self.reply.opened.error);
    self.reply.opened.gpu = self.device;
    reply_with(REPLY_OPENED);
}

static void destroy_solver(void)
{
    if (self.solver)
        self.solver->ops->destroy(self.solver);
    dataset_free(self.dataset);
    self.solver = NULL;
    self.dataset = NULL;
    self.queue = (struct launch_queue){0};
}

static void allow_cancelling(void)
{
    self.cancelled = false;
    self.cancellable = true;
}

static void end_build(bool built)
{
    self.cancellable = false;
    if (!built) {
        reply_with_error(&self.error);
        return;
    }
    self.reply.ready.solver = *self.solver;
    snprintf(self.reply.ready.layout, sizeof self.reply.ready.layout, "%s", self.solver->layout);
    reply_with(REPLY_READY);
}

static void create_solver(const struct request *request, int dataset_descriptor)
{
    destroy_solver();
    memcpy(self.layout, request->create.layout, sizeof self.layout);
    struct solver_setup *setup = &self.setup;
    *setup = request->create.setup;
    setup->algo = algo_find(request->create.algo);
    setup->device = &self.device;
    setup->layout = *self.layout ? self.layout : NULL;
    setup->cancelled = is_cancelled;
    setup->say = say;

    allow_cancelling();
    if (setup->algo->dataset)
        setup->dataset = self.dataset =
            dataset_map(setup->algo, request->create.epoch, dataset_descriptor, &self.error);
    if (!setup->algo->dataset || self.dataset)
        self.queue.solver = self.solver = solver_create(setup, &self.error);
    end_build(self.solver != NULL);
}

static void queue_search(struct search *search)
{
    search->puzzle.algo = self.setup.algo;
    search->puzzle.dataset = self.dataset;
    launch_queue_add(&self.queue, search);
    if (!self.device.is_gpu)
        allow_cancelling();
}

static void take_step(void)
{
    struct candidates found;
    if (!launch_queue_step(&self.queue, &found))
        return;
    self.cancellable = false;
    if (self.queue.has_failed) {
        reply_with_error(&self.queue.error);
        return;
    }
    unsigned words = self.setup.algo->candidate_words;
    unsigned count = LESSER(found.count, LESSER((unsigned)HITS_MAX, FOUND_WORDS_MAX / words));
    self.reply.found.count = count;
    self.reply.found.lost = found.lost + found.count - count;
    self.reply.found.word_count = count * words;
    self.reply.found.cut_short = found.cut_short;
    self.reply.found.began = found.began;
    self.reply.found.ended = found.ended;
    if (count)
        memcpy(self.reply.found.words, found.words, sizeof *found.words * count * words);
    reply_with(REPLY_FOUND);
}

static void serve(struct request *request, int descriptor)
{
    if (request->kind == REQUEST_OPEN) {
        open_device(&request->open);
    } else if (request->kind == REQUEST_CREATE) {
        create_solver(request, descriptor);
    } else if (!self.solver || request->kind == REQUEST_DESTROY) {
        destroy_solver();
    } else if (request->kind == REQUEST_RETARGET) {
        allow_cancelling();
        end_build(solver_retarget(self.solver, request->period, &self.error));
    } else if (request->kind == REQUEST_QUEUE) {
        queue_search(&request->search);
    } else if (request->kind == REQUEST_WITHDRAW) {
        launch_queue_withdraw(&self.queue);
    } else if (request->kind == REQUEST_COLLECT) {
        self.queue.awaited = request->answers;
    } else if (request->kind == REQUEST_CANCEL) {
        self.cancelled = true;
    }
}

// While searches wait for their launch, no request is urgent. So the sleep does not watch the socket, and the
// daemon's requests cost no wake. All that have come are read before each step, since one may be a WITHDRAW.
static void serve_until_hangup(void)
{
    for (;;) {
        double rest = launch_queue_due(&self.queue) - clock_now();
        struct request request;
        int descriptor;
        if (rest > 0 && isfinite(rest)) {
            nanosleep(&(struct timespec){(time_t)rest, (long)(fmod(rest, 1) * 1e9)}, NULL);
        } else if (isinf(rest) || has_request()) {
            if (!request_receive(SOCKET, &request, &descriptor))
                return;
            serve(&request, descriptor);
        } else {
            take_step();
        }
    }
}

bool child_main_is_asked(int argc, char *const argv[])
{
    int type;
    return argc == 2 && strcmp(argv[1], CHILD_ARGUMENT) == 0 &&
           getsockopt(SOCKET, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) == 0 &&
           type == SOCK_SEQPACKET;
}

int child_main(const char *name)
{
    prctl(PR_SET_NAME, name);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // The daemon may have died before that call, with a request already sent.
    if (poll(&(struct pollfd){.fd = SOCKET}, 1, 0) > 0)
        return 0;
    // The runtime's cache of compiled kernels may reach `ulimit -f`, and standard error may be a broken pipe.
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);

    serve_until_hangup();
    destroy_solver();
    return 0;
}
