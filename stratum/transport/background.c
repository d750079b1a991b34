#include "stratum/transport/background.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

// Far more than 16 pools can leave hanging within any resolver's time-out.
enum { THREADS_MAX = 256 };

struct background {
    uv_async_t finished;
    struct background_call call;
    atomic_uint references; // the thread's, and the handle's
    bool awaited;           // the handle is open; under `lock`
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint threads;

static void release(struct background *background)
{
    if (atomic_fetch_sub(&background->references, 1) == 1) {
        background->call.release(background->call.data);
        free(background);
    }
}

static void *run(void *argument)
{
    struct background *background = argument;
    background->call.work(background->call.data);
    pthread_mutex_lock(&lock);
    if (background->awaited)
        uv_async_send(&background->finished);
    pthread_mutex_unlock(&lock);
    release(background);
    threads--;
    return NULL;
}

static void on_closed(uv_handle_t *handle)
{
    release((struct background *)handle);
}

void background_cancel(struct background *background)
{
    pthread_mutex_lock(&lock);
    background->awaited = false;
    pthread_mutex_unlock(&lock);
    uv_close((uv_handle_t *)&background->finished, on_closed);
}

static void on_finished(uv_async_t *handle)
{
    struct background *background = (struct background *)handle;
    background_cancel(background); // its lock also makes the thread's results visible here
    background->call.done(background->call.data);
}

// The thread takes no signals, which would interrupt its call.
static int start_thread(struct background *background)
{
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int status = pthread_create(&thread, NULL, run, background);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (status == 0)
        pthread_detach(thread);
    return status;
}

struct background *background_start(uv_loop_t *loop, const struct background_call *call, struct error *error)
{
    struct background *background = must(malloc(sizeof *background));
    *background = (struct background){.call = *call, .references = call->done ? 2 : 1, .awaited = call->done};
    if (call->done)
        uv_async_init(loop, &background->finished, on_finished);
    int status = ++threads > THREADS_MAX ? EAGAIN : start_thread(background);
    if (status == 0)
        return background;
    threads--;
    if (call->done)
        background_cancel(background);
    release(background);
    fail(error, "cannot start a thread: %s", strerror(status));
    return NULL;
}
