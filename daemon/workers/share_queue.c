#include "daemon/workers/share_queue.h"

#include <stdlib.h>

#include "daemon/system/thread.h"

struct mailbox {
    uv_mutex_t lock;
    uv_cond_t has_room;
    uv_async_t *wake; // NULL once closed
    unsigned oldest, count;
    struct share shares[MAILBOX_SHARES];
};

struct mailbox *mailbox_create(uv_async_t *wake)
{
    struct mailbox *mailbox = must(calloc(1, sizeof *mailbox));
    lock_init(&mailbox->lock, &mailbox->has_room);
    mailbox->wake = wake;
    return mailbox;
}

void mailbox_destroy(struct mailbox *mailbox)
{
    for (struct share share; mailbox_take(mailbox, &share);)
        job_release(share.job);
    lock_destroy(&mailbox->lock, &mailbox->has_room);
    free(mailbox);
}

void mailbox_put(struct mailbox *mailbox, const struct share *share)
{
    uv_mutex_lock(&mailbox->lock);
    while (mailbox->wake && mailbox->count == MAILBOX_SHARES)
        uv_cond_wait(&mailbox->has_room, &mailbox->lock);
    if (mailbox->wake) {
        mailbox->shares[(mailbox->oldest + mailbox->count++) % MAILBOX_SHARES] = *share;
        job_retain(share->job);
        uv_async_send(mailbox->wake);
    }
    uv_mutex_unlock(&mailbox->lock);
}

bool mailbox_take(struct mailbox *mailbox, struct share *share)
{
    uv_mutex_lock(&mailbox->lock);
    bool any = mailbox->count > 0;
    if (any) {
        *share = mailbox->shares[mailbox->oldest];
        mailbox->oldest = (mailbox->oldest + 1) % MAILBOX_SHARES;
        mailbox->count--;
        uv_cond_signal(&mailbox->has_room);
    }
    uv_mutex_unlock(&mailbox->lock);
    return any;
}

void mailbox_close(struct mailbox *mailbox)
{
    uv_mutex_lock(&mailbox->lock);
    mailbox->wake = NULL;
    uv_cond_broadcast(&mailbox->has_room);
    uv_mutex_unlock(&mailbox->lock);
}
