#include "daemon/workers/share_queue.h"

#include <stdlib.h>

#include "daemon/system/thread.h"

struct share_queue {
    uv_mutex_t lock;
    uv_cond_t has_room;
    uv_async_t *wake; // NULL once closed
    unsigned oldest, count;
    struct share shares[SHARE_QUEUE_SIZE];
};

struct share_queue *share_queue_create(uv_async_t *wake)
{
    struct share_queue *queue = must(calloc(1, sizeof *queue));
    lock_init(&queue->lock, &queue->has_room);
    queue->wake = wake;
    return queue;
}

void share_queue_destroy(struct share_queue *queue)
{
    for (struct share share; share_queue_take(queue, &share);)
        job_release(share.job);
    lock_destroy(&queue->lock, &queue->has_room);
    free(queue);
}

void share_queue_put(struct share_queue *queue, const struct share *share)
{
    uv_mutex_lock(&queue->lock);
    while (queue->wake && queue->count == SHARE_QUEUE_SIZE)
        uv_cond_wait(&queue->has_room, &queue->lock);
    if (queue->wake) {
        queue->shares[(queue->oldest + queue->count++) % SHARE_QUEUE_SIZE] = *share;
        job_retain(share->job);
        uv_async_send(queue->wake);
    }
    uv_mutex_unlock(&queue->lock);
}

bool share_queue_take(struct share_queue *queue, struct share *share)
{
    uv_mutex_lock(&queue->lock);
    bool any = queue->count > 0;
    if (any) {
        *share = queue->shares[queue->oldest];
        queue->oldest = (queue->oldest + 1) % SHARE_QUEUE_SIZE;
        queue->count--;
        uv_cond_signal(&queue->has_room);
    }
    uv_mutex_unlock(&queue->lock);
    return any;
}

void share_queue_close(struct share_queue *queue)
{
    uv_mutex_lock(&queue->lock);
    queue->wake = NULL;
    uv_cond_broadcast(&queue->has_room);
    uv_mutex_unlock(&queue->lock);
}
