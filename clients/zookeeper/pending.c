#include "clients/zookeeper/pending.h"

#include "common/collections.h"

void zk_pending_complete(zk_pending *call, int code)
{
    zk_pending_list *list = call->list;
    pthread_mutex_lock(list->mutex);
    DL_DELETE(list->calls, call);
    call->code = code;
    call->done = true;
    event_signal(&call->wakeup);
    if (call->abandoned) {
        deallocate_String_vector(&call->reply.children);
        free(call);
    }
    pthread_mutex_unlock(list->mutex);
}

void zk_pending_fail_all(zk_pending_list *list)
{
    zk_pending *each, *following;
    DL_FOREACH_SAFE (list->calls, each, following)
        zk_pending_complete(each, ZCLOSING);
}

void zk_pending_wake_all(zk_pending_list *list)
{
    for (zk_pending *each = list->calls; each != NULL; each = each->next)
        event_signal(&each->wakeup);
}
