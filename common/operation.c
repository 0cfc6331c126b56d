#include "common/operation.h"

#include <hiredis/hiredis.h>

enum { GIVE_UP_CHECK_MS = 250 };

void caller_close(operation *op)
{
    freeReplyObject(op->reply);
    freeReplyObject(op->rider_reply);
    op->reply = op->rider_reply = NULL;
}

int64_t operation_now_ms(const operation *op)
{
    return clock_ms() - op->parked_ms;
}

bool operation_begin_step(operation *op, const char *step)
{
    op->step_began_ms = clock_ms();
    if (op->observer == NULL || op->phase == PHASE_RENEW)
        return true;
    bool go_on = op->observer->before(op->observer, op->phase, step);
    int64_t parked_ms = clock_ms() - op->step_began_ms;
    op->parked_ms += parked_ms;
    op->step_began_ms += parked_ms;
    if (!go_on)
        OPERATION_FAIL(op, FAILURE_NOT_SENT, "the request was abandoned");
    return go_on;
}

void operation_end_step(operation *op, const char *step, const char *reply)
{
    if (op->observer != NULL)
        op->observer->after(op->observer, op->phase, step, reply);
}

static bool observer_waited(operation *op, int64_t duration_ms)
{
    int64_t start_ms = clock_ms();
    if (op->observer == NULL || !op->observer->wait(op->observer, op->phase, duration_ms))
        return false;
    op->parked_ms += clock_ms() - start_ms;
    return true;
}

static bool has_given_up(const operation *op)
{
    return op->gave_up != NULL && op->gave_up(op->context);
}

static bool wait_for_ring(operation *op, int64_t duration_ms)
{
    int64_t end_ms = clock_ms() + duration_ms;
    int64_t slice_ms = op->gave_up != NULL ? GIVE_UP_CHECK_MS : NEVER;
    while (!event_wait(&op->wakeup, min(end_ms, clock_ms() + slice_ms))) {
        if (clock_ms() >= end_ms || has_given_up(op))
            return false;
    }
    return true;
}

bool operation_wait(operation *op, int64_t duration_ms)
{
    if (observer_waited(op, duration_ms))
        return true;
    wait_for_ring(op, duration_ms);
    return !has_given_up(op);
}

bool operation_await_wakeup(operation *op, const char *step, int64_t until_ms)
{
    for (int64_t left_ms; (left_ms = until_ms - operation_now_ms(op)) > 0;) {
        if (!observer_waited(op, left_ms))
            return wait_for_ring(op, left_ms);
        if (!operation_begin_step(op, step))
            return false;
        bool rung = event_wait(&op->wakeup, 0);
        operation_end_step(op, step, rung ? "go on" : "not yet");
        if (rung)
            return true;
    }
    return false;
}

void operation_sleep(operation *op, int64_t duration_ms)
{
    if (!observer_waited(op, duration_ms))
        clock_sleep_ms(duration_ms);
}
