#include "daemon/solver_process/proxy.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "daemon/solver_process/gpu_listing.h"
#include "gpu/base/clock.h"

enum {
    POLL_MILLISECONDS = 50,
    BUILD_PATIENCE = 5,       // a step of building a solver may take this many time-outs
    BUILD_SECONDS_MAX = 3600, // however many signs of life it gives
    NOTES_MAX = 16,           // log lines of one build
    EXIT_SECONDS = 10,        // the driver needs a second or two to take back a large card's memory
    KILL_SECONDS_LEAST = 3,   // before a killed child counts as stuck
};

// Long enough for the searches in flight, and short enough for the deadline of a stop.
static const double interrupt_grace_seconds = 0.3;

static bool is_cancelled(const struct proxy *proxy)
{
    return proxy->setup->cancelled(proxy->setup->context);
}

static bool is_interrupted(const struct proxy *proxy)
{
    return proxy->interrupted && *proxy->interrupted;
}

static bool is_gpu(const struct proxy *proxy)
{
    return proxy->setup->device->is_gpu;
}

bool proxy_is_open(const struct proxy *proxy)
{
    return proxy->child.socket >= 0;
}

void proxy_kill(struct proxy *proxy)
{
    child_kill(&proxy->child);
}

void proxy_close(struct proxy *proxy)
{
    if (!proxy_is_open(proxy))
        return;
    child_hang_up(&proxy->child);
    if (!child_wait(&proxy->child, EXIT_SECONDS))
        proxy_kill(proxy);
}

static bool fail_for_nonsense(struct proxy *proxy, struct error *error)
{
    proxy_kill(proxy);
    return fail_as(error, ERROR_DEVICE_LOST, "its solver process sent nonsense");
}

static bool fail_for_death(struct proxy *proxy, struct error *error)
{
    bool has_status = child_wait(&proxy->child, 0.2);
    int status = proxy->child.status;
    proxy_kill(proxy);
    if (!is_gpu(proxy) && (!has_status || WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGABRT))
        return fail_as(
            error, ERROR_NO_ROOM,
            "its solver was ended for too little memory: free some, raise the limit, or use a GPU");
    if (has_status && WIFSIGNALED(status))
        return fail_as(error, ERROR_DEVICE_LOST, "its solver process died of signal %d (%s)%s",
                       WTERMSIG(status), strsignal(WTERMSIG(status)),
                       WTERMSIG(status) == SIGKILL ? ", which the kernel also sends when memory runs out"
                                                   : "");
    return fail_as(error, ERROR_DEVICE_LOST, "its solver process ended unasked");
}

static bool send_request(struct proxy *proxy, const struct request *request, int descriptor,
                         struct error *error)
{
    return request_send(proxy->child.socket, request, descriptor) || fail_for_death(proxy, error);
}

struct wait {
    enum reply_kind wanted;
    bool is_long_work; // which gives signs of life, and can be cancelled
    double patience;   // seconds without a sign of life
    struct wait_clock clock;
    double last_sign, last_uninterrupted;
    bool cancelled, timed_out;
    unsigned notes;
};

// Returns whether to go on waiting.
static bool keep_waiting(struct proxy *proxy, struct wait *wait, struct error *error)
{
    double waited = wait_clock_read(&wait->clock);
    if (!wait->cancelled && is_cancelled(proxy)) {
        wait->cancelled = true;
        if (wait->is_long_work)
            request_send(proxy->child.socket, &(struct request){.kind = REQUEST_CANCEL}, -1);
    }
    if (!is_gpu(proxy)) // it cannot hang, and a weak one may take any time
        return true;
    if (!is_interrupted(proxy))
        wait->last_uninterrupted = waited;
    wait->timed_out =
        waited - wait->last_sign >= wait->patience || waited >= BUILD_SECONDS_MAX + wait->patience;
    if (wait->timed_out)
        fail_as(error, ERROR_DEVICE_LOST, "it hangs, having finished no work in %g s", wait->patience);
    else if (waited - wait->last_uninterrupted >= interrupt_grace_seconds)
        fail_as(error, ERROR_CANCELLED, "cancelled");
    else
        return true;
    proxy_kill(proxy);
    return false;
}

static bool take_failure(struct proxy *proxy, const struct wait *wait, struct error *error)
{
    *error = proxy->reply.failure;
    if (error->kind == ERROR_CANCELLED && !wait->cancelled)
        return fail_for_nonsense(proxy, error);
    if (error->kind == ERROR_DEVICE_LOST)
        proxy_kill(proxy);
    return false;
}

// Waits until the reply that is wanted lies in `proxy->reply`.
static bool receive(struct proxy *proxy, struct wait *wait, struct error *error)
{
    const struct reply *reply = &proxy->reply;
    while (keep_waiting(proxy, wait, error)) {
        enum receipt receipt = reply_receive(proxy->child.socket, &proxy->reply, POLL_MILLISECONDS);
        if (receipt == RECEIVED_NOTHING)
            continue;
        if (receipt != RECEIVED_REPLY)
            return receipt == RECEIVED_END ? fail_for_death(proxy, error) : fail_for_nonsense(proxy, error);
        if (reply->kind == wait->wanted)
            return true;
        if (reply->kind == REPLY_FAILED)
            return take_failure(proxy, wait, error);
        if (reply->kind != REPLY_NOTE && (reply->kind != REPLY_BUSY || !wait->is_long_work))
            return fail_for_nonsense(proxy, error);
        if (reply->kind == REPLY_NOTE && wait->notes++ < NOTES_MAX)
            proxy->setup->say(proxy->setup->context, reply->note);
        if (wait->is_long_work)
            wait->last_sign = wait_clock_read(&wait->clock);
    }
    return false;
}

static bool ask(struct proxy *proxy, const struct request *request, int descriptor, struct wait *wait,
                struct error *error)
{
    return send_request(proxy, request, descriptor, error) && receive(proxy, wait, error);
}

bool proxy_check_idle(struct proxy *proxy, struct error *error)
{
    enum receipt receipt =
        proxy_is_open(proxy) ? reply_receive(proxy->child.socket, &proxy->reply, 0) : RECEIVED_NOTHING;
    if (receipt == RECEIVED_NOTHING)
        return true;
    return receipt == RECEIVED_END ? fail_for_death(proxy, error) : fail_for_nonsense(proxy, error);
}

// Until the last child has ended it holds the card's memory, so no other is started.
static enum opening wait_for_last_child(struct proxy *proxy, struct error *error)
{
    double patience = fmax(proxy->timeout / 2, KILL_SECONDS_LEAST);
    for (struct wait_clock waited = {0}; !child_wait(&proxy->child, POLL_MILLISECONDS / 1e3);) {
        if (is_interrupted(proxy)) {
            fail_as(error, ERROR_CANCELLED, "cancelled");
            return OPENING_FAILED;
        }
        if (wait_clock_read(&waited) >= patience) {
            fail_as(error, ERROR_DEVICE_LOST,
                    "its solver process %d cannot be killed, since it is stuck in the driver",
                    proxy->child.pid);
            return OPENING_STUCK;
        }
    }
    return OPENING_DONE;
}

static enum opening start_child(struct proxy *proxy, struct error *error)
{
    enum opening opening = wait_for_last_child(proxy, error);
    if (opening != OPENING_DONE)
        return opening;

    const struct device *gpu = proxy->setup->device;
    char name[32];
    snprintf(name, sizeof name, "adit-%s", gpu->label);
    struct wait wait = {.wanted = REPLY_OPENED, .patience = fmax(proxy->timeout, DRIVER_SECONDS)};
    struct request request = {.kind = REQUEST_OPEN, .open = *gpu};
    if (!child_start(&proxy->child, name, error))
        return OPENING_FAILED;
    if (!gpu->is_gpu)
        return send_request(proxy, &request, -1, error) ? OPENING_DONE : OPENING_FAILED;
    if (!ask(proxy, &request, -1, &wait, error))
        return wait.timed_out ? OPENING_STUCK : OPENING_FAILED;

    const struct reply *reply = &proxy->reply;
    bool is_present = reply->opened.presence == GPU_PRESENT;
    if (is_present && strcmp(reply->opened.gpu.uuid, gpu->uuid) == 0)
        return OPENING_DONE;
    fail_as(error, ERROR_DEVICE_LOST, "%s",
            is_present ? "the driver has another card in its place" : reply->opened.error.text);
    proxy_kill(proxy);
    return OPENING_NO_CARD;
}

bool proxy_open(struct proxy *proxy, struct error *error)
{
    if (!proxy_is_open(proxy))
        proxy->opening = start_child(proxy, error);
    return proxy_is_open(proxy);
}

static const struct solver_ops proxy_ops;

// For a request that is answered with READY.
static bool build(struct proxy *proxy, const struct request *request, int descriptor, struct error *error)
{
    struct wait wait = {
        .wanted = REPLY_READY, .is_long_work = true, .patience = BUILD_PATIENCE * proxy->timeout};
    if (!ask(proxy, request, descriptor, &wait, error))
        return false;
    const struct solver_kind *kind = NULL;
    do
        kind = solver_next_kind(proxy->setup->algo, is_gpu(proxy), kind);
    while (kind && strcmp(kind->layout, proxy->reply.ready.layout) != 0);
    if (!kind)
        return fail_for_nonsense(proxy, error);
    proxy->solver = proxy->reply.ready.solver;
    proxy->solver.ops = &proxy_ops;
    proxy->solver.layout = kind->layout;
    proxy->solver.depth = is_gpu(proxy) ? IN_FLIGHT_MAX : 1;
    return true;
}

static struct solver *create(const struct solver_setup *setup, void *context, struct error *error)
{
    struct proxy *proxy = context;
    struct request request = {.kind = REQUEST_CREATE};
    struct solver_setup *sent = &request.create.setup;
    *sent = *setup;
    sent->algo = NULL;
    sent->device = NULL;
    sent->dataset = NULL;
    sent->layout = NULL;
    sent->cancelled = NULL;
    sent->say = NULL;
    sent->context = NULL;
    snprintf(request.create.algo, sizeof request.create.algo, "%s", setup->algo->name);
    snprintf(request.create.layout, sizeof request.create.layout, "%s", setup->layout ? setup->layout : "");
    request.create.epoch = setup->dataset ? setup->dataset->epoch : 0;
    bool built =
        proxy_open(proxy, error) && build(proxy, &request, setup->dataset ? setup->dataset->fd : -1, error);
    return built ? &proxy->solver : NULL;
}

static bool retarget(struct solver *solver, uint64_t period, struct error *error)
{
    return build((struct proxy *)solver, &(struct request){.kind = REQUEST_RETARGET, .period = period}, -1,
                 error);
}

static bool queue(struct solver *solver, const struct search *search, struct error *error)
{
    struct proxy *proxy = (struct proxy *)solver;
    struct request request = {.kind = REQUEST_QUEUE, .search = *search};
    request.search.puzzle.algo = NULL;
    request.search.puzzle.dataset = NULL;
    proxy->queued++;
    return send_request(proxy, &request, -1, error);
}

unsigned proxy_current_searches(const struct proxy *proxy)
{
    return (unsigned)(proxy->queued - GREATER(proxy->answered, proxy->withdrawn));
}

// If this request or a COLLECT cannot be sent, the wait for the next answer finds that the child has died or
// hangs.
void proxy_withdraw(struct proxy *proxy)
{
    if (!is_gpu(proxy) || !proxy_current_searches(proxy))
        return;
    request_send(proxy->child.socket, &(struct request){.kind = REQUEST_WITHDRAW}, -1);
    proxy->withdrawn = proxy->queued;
}

bool proxy_has_results(const struct proxy *proxy)
{
    return reply_is_waiting(proxy->child.socket, REPLY_FOUND);
}

static bool receive_answer(struct proxy *proxy, struct wait *wait, struct error *error)
{
    *wait = (struct wait){.wanted = REPLY_FOUND, .is_long_work = !is_gpu(proxy), .patience = proxy->timeout};
    struct request request = {.kind = REQUEST_COLLECT, .answers = ++proxy->answered};
    if (is_gpu(proxy) && !proxy_has_results(proxy))
        request_send(proxy->child.socket, &request, -1);
    return receive(proxy, wait, error);
}

static bool collect(struct solver *solver, struct candidates *candidates, struct error *error)
{
    struct proxy *proxy = (struct proxy *)solver;
    const struct reply *reply = &proxy->reply;
    struct wait wait;
    if (!receive_answer(proxy, &wait, error))
        return false;
    if (reply->found.word_count != reply->found.count * proxy->setup->algo->candidate_words)
        return fail_for_nonsense(proxy, error);
    bool may_be_cut_short = is_gpu(proxy) ? proxy->answered <= proxy->withdrawn : wait.cancelled;
    *candidates = (struct candidates){.words = reply->found.words,
                                      .count = reply->found.count,
                                      .lost = reply->found.lost,
                                      .cut_short = reply->found.cut_short && may_be_cut_short};
    // The worker plans its rests by these times, so it is better off without any that are far from now.
    double now = clock_now();
    if (reply->found.began > now - proxy->timeout && reply->found.ended < now + 1) {
        candidates->began = reply->found.began;
        candidates->ended = reply->found.ended;
    }
    return true;
}

static void destroy(struct solver *solver)
{
    struct proxy *proxy = (struct proxy *)solver;
    proxy_withdraw(proxy);
    while (proxy_is_open(proxy) &&
           proxy->answered < proxy->queued) // or the next request would get these answers
        receive_answer(proxy, &(struct wait){0}, &(struct error){0});
    if (proxy_is_open(proxy))
        request_send(proxy->child.socket, &(struct request){.kind = REQUEST_DESTROY}, -1);
    proxy->answered = proxy->withdrawn = proxy->queued = 0;
}

static const struct solver_ops proxy_ops = {
    .queue = queue, .collect = collect, .destroy = destroy, .retarget = retarget};

struct proxy *proxy_attach(struct searcher *searcher, double timeout, const atomic_bool *interrupted)
{
    struct proxy *proxy = must(calloc(1, sizeof *proxy));
    proxy->setup = &searcher->setup;
    proxy->timeout = timeout;
    proxy->interrupted = interrupted;
    proxy->child = NO_CHILD;
    searcher->create_solver = create;
    searcher->solver_context = proxy;
    return proxy;
}

void proxy_destroy(struct proxy *proxy, struct searcher *searcher)
{
    searcher_drop_solver(searcher);
    proxy_close(proxy);
    child_release(&proxy->child);
    free(proxy);
}
