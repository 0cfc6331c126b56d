#include "clients/redis/rider.h"

static _Atomic(const redis_script *) *slot_of(proven_scripts *proven, const redis_script *script)
{
    return &proven->slots[(uintptr_t)script / sizeof *script % PROVEN_SCRIPT_SLOTS];
}

void rider_add(proven_scripts *proven, operation *op, const call *call, packet *packet)
{
    /* A script that the server lacks is sent again, and would then run after its rider. */
    if (op->rehearse_next == NULL || op->observer != NULL ||
        (call->script != NULL && *slot_of(proven, call->script) != call->script))
        return;
    phase present = op->phase;
    op->rehearsal = packet;
    op->rehearse_next(op);
    op->rehearsal = NULL;
    op->rider_phase = op->phase;
    op->phase = present;
}

void rider_learn(proven_scripts *proven, const operation *op, const call *call)
{
    if (redis_refused_with(op, "NOSCRIPT")) {
        for (size_t i = 0; i < PROVEN_SCRIPT_SLOTS; i++)
            proven->slots[i] = NULL;
    } else if (call->script != NULL && op->failure == FAILURE_NONE &&
               *slot_of(proven, call->script) != call->script) {
        *slot_of(proven, call->script) = call->script;
    }
}

bool rider_intercept(operation *op, const call *call)
{
    if (op->rehearsal != NULL) {
        call_pack(call, false, op->rehearsal);
        op->rehearsal->has_rider = true;
        op->failure = FAILURE_NOT_SENT;
        return true;
    }
    redisReply *reply = op->rider_reply;
    if (reply == NULL || reply->type == REDIS_REPLY_ERROR || op->rider_phase != op->phase)
        return false;
    op->rider_reply = NULL;
    caller_close(op);
    op->reply = reply;
    op->failure = FAILURE_NONE;
    return true;
}
