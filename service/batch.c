/* The first claim in an account's queue leads. It runs the usual flow once, for the sum of all that
 * have queued by the time it has the lock. The longer it waits, the more it pays at once. */
#include "service/batch.h"

#include "service/riders.h"
#include "service/variants.h"

#include <string.h>

static bool take_if_room(waiter *waiter, void *context)
{
    batch *batch = context;
    member *next = (member *)waiter;
    if (batch->count == MAX_MEMBERS || batch->members_work_ms >= MAX_BATCH_WORK_MS)
        return false;
    batch->members[batch->count++] = next;
    batch->members_work_ms += next->claim->work_ms;
    next->taken = true;
    return true;
}

void batch_close(batch *batch)
{
    waiter *first = &batch->members[0]->waiter;
    batch->count = 0;
    wait_queue_take(first, take_if_room, batch);
}

static void answer_members(batch *batch, bool all_alike, outcome of_the_whole)
{
    for (size_t i = 0; i < batch->count; i++) {
        member *each = batch->members[i];
        if (all_alike)
            each->outcome = of_the_whole;
        if (each->outcome >= OUTCOME_UNAVAILABLE && each->claim->op.error[0] == '\0')
            memcpy(each->claim->op.error, batch->whole.op.error, MESSAGE_SIZE);
        if (i > 0)
            event_signal(each->waiter.wakeup); /* Its thread goes on, and the member is gone. */
    }
}

static void lead(member *leader, int64_t give_up_at_ms)
{
    batch batch = {.whole = *leader->claim, .members = {leader}, .count = 1};
    variant variant = *leader->claim->variant;
    variant.debit = &debit_batch;
    service service = *leader->claim->service;
    service.lock_options.wait_ms = give_up_at_ms - operation_now_ms(&leader->claim->op);
    batch.whole.variant = &variant;
    batch.whole.service = &service;

    outcome outcome = reimburse(&batch.whole);

    bool had_lock = leader->taken;
    if (!had_lock && outcome == OUTCOME_UNAVAILABLE)
        batch_close(&batch); /* The others need not find that out one at a time. */
    wait_queue_leave(&leader->waiter);
    /* Each was decided as if those before it were paid, so a failed write undoes every decision. */
    answer_members(&batch, !had_lock || (batch.writes && outcome != OUTCOME_OK), outcome);
    caller_close(&batch.whole.op);
}

outcome serve(claim *claim)
{
    claim->op.rehearse_next = claim_rehearse_next;
    if (claim->variant->batching == ALONE)
        return reimburse(claim);

    operation *op = &claim->op;
    int64_t give_up_at_ms = operation_now_ms(op) + min(claim->service->lock_options.wait_ms, NEVER);
    member me = {.waiter = {.wakeup = &op->wakeup}, .claim = claim};
    if (!wait_queue_join(claim->service->batch_queues, claim->kmcode, SIZE_MAX, &me.waiter))
        return OUTCOME_BUSY;

    /* The bell rings once: when it comes to the front, or when its batch is over. */
    if (!wait_queue_is_first(&me.waiter) &&
        !operation_await_wakeup(op, "look at the queue", give_up_at_ms)) {
        if (wait_queue_leave(&me.waiter))
            return OUTCOME_BUSY;
        event_wait(&op->wakeup, NEVER); /* It has been taken, and may be paid. */
    }
    if (!me.taken)
        lead(&me, give_up_at_ms);
    return me.outcome;
}
