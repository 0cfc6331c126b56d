#include "lock/hold.h"

#include <stdlib.h>

static int64_t lease_for(const dlock_client *client, const dlock_kind *kind,
                         const dlock_options *options)
{
    if (kind->lease_ms == 0)
        return 0;
    int64_t usual_ms = client->lease_ms > 0 ? client->lease_ms : kind->lease_ms;
    int64_t lease_ms = options->lease_ms > 0 ? options->lease_ms : usual_ms;
    return options->longest_hold_ms > 0 ? min(lease_ms, options->longest_hold_ms) : lease_ms;
}

static dlock_hold *hold_new(dlock_client *client, const dlock_kind *kind, const char *name,
                            const dlock_options *options, operation *op)
{
    dlock_hold *hold = malloc(sizeof *hold);
    if (hold == NULL)
        return NULL;
    *hold = (dlock_hold){
        .kind = kind,
        .client = client,
        .redis = client->redis,
        .servers = kind->backend != NULL ? client->servers[kind->backend->id] : NULL,
        .op = op,
        .options = *options,
        .lease_ms = lease_for(client, kind, options),
        .give_up_at_ms =
            options->wait_ms >= NEVER ? NEVER : operation_now_ms(op) + options->wait_ms,
        .depth = 1,
        .meter = op->meter != NULL ? op->meter : &client->meter,
        .renewal = {.good_until_ms = NEVER,
                    .renews = client->renews && kind->renew != NULL && options->lease_ms == 0,
                    .observer = op->observer},
    };
    text_copy(hold->name, sizeof hold->name, name);
    text_join(hold->owner, sizeof hold->owner,
              ARGV(client->id, ":", DECIMAL(++client->owner_count)));
    return hold;
}

/* Frees the hold. If its key may still be there, the renewal thread removes that first. */
static void hold_end(dlock_hold *hold, bool key_may_remain)
{
    if (!key_may_remain || hold->kind->renew == NULL || !renewer_clean_up(hold))
        free(hold);
}

dlock_status hold_acquire(dlock_client *client, const dlock_kind *kind, const char *name,
                          const dlock_options *options, operation *op, dlock_hold **held)
{
    dlock_hold *hold = hold_new(client, kind, name, options, op);
    if (hold == NULL) {
        OPERATION_FAIL(op, FAILURE_NOT_SENT, "out of memory");
        return DLOCK_UNAVAILABLE;
    }
    op->phase = PHASE_ACQUIRE;
    int64_t asked_at_us = clock_us();
    dlock_status status = kind->acquire(hold);
    hold->granted_at_us = clock_us();
    histogram_add(&hold->meter->waits, hold->granted_at_us - asked_at_us);
    if (status != DLOCK_OK) {
        hold_end(hold, status == DLOCK_UNAVAILABLE && op->failure == FAILURE_UNKNOWN);
        return status;
    }
    if (op->unconfirmed) {
        hold_release(hold, op);
        OPERATION_FAIL(op, FAILURE_NOT_SENT,
                       "too few replicas confirmed the lock, so it was released");
        return DLOCK_UNAVAILABLE;
    }
    if (!renewer_watch(hold, op->step_began_ms)) {
        hold_release(hold, op);
        OPERATION_FAIL(op, FAILURE_NOT_SENT, "cannot start the renewal thread");
        return DLOCK_UNAVAILABLE;
    }
    *held = hold;
    return DLOCK_OK;
}

static dlock_status record_depth(dlock_hold *hold)
{
    dlock_status status = hold->kind->set_depth != NULL ? hold->kind->set_depth(hold) : DLOCK_OK;
    if (status == DLOCK_LOST)
        lease_mark_gone(hold);
    return status;
}

dlock_status hold_reenter(dlock_hold *hold, operation *op)
{
    hold->op = op;
    op->phase = PHASE_ACQUIRE;
    hold->depth++;
    dlock_status status = record_depth(hold);
    if (status != DLOCK_OK)
        hold->depth--;
    return status;
}

dlock_status hold_release(dlock_hold *hold, operation *op)
{
    hold->op = op;
    op->phase = PHASE_RELEASE;
    if (hold->depth > 1) {
        hold->depth--;
        return record_depth(hold);
    }
    char earlier_error[MESSAGE_SIZE];
    memcpy(earlier_error, op->error, MESSAGE_SIZE);
    hold->renewal.releasing = true;
    bool ran_out = clock_ms() >= hold->renewal.good_until_ms;
    dlock_status status = hold->kind->release(hold);
    histogram_add(&hold->meter->holds, clock_us() - hold->granted_at_us);
    hold->meter->losses += ran_out || status == DLOCK_LOST;
    if (earlier_error[0] != '\0') /* Why the work failed matters more than why the release did. */
        memcpy(op->error, earlier_error, MESSAGE_SIZE);
    renewer_forget(hold);
    hold_end(hold, status == DLOCK_UNAVAILABLE);
    return status;
}
