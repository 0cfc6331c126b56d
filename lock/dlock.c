/* The public API. It checks each call, and adds owners and callbacks to the holds of hold.c. */
#include "lock/dlock.h"

#include "common/collections.h"
#include "lock/hold.h"
#include "lock/notifier.h"
#include "lock/options.h"

#include <unistd.h>

struct dlock_owner {
    dlock_client *client;
    dlock_hold *holds;
};

static _Thread_local char message[MESSAGE_SIZE];

#define REPORT(status, ...) (EXPLAIN(message, __VA_ARGS__), status)

const char *dlock_error_message(void)
{
    return message;
}

const char *dlock_version(void)
{
    return OVERSPEND_VERSION;
}

static bool is_given(const void *argument, const char *name)
{
    return argument != NULL || FAIL(message, "%s: it is NULL", name);
}

static bool is_outside_callback(void)
{
    return !notifier_is_calling() ||
           FAIL(message, "on_lost may not open, close, acquire or release");
}

/* A forked child would share the parent's sockets and owner names, and has none of its threads. */
static bool is_in_its_process(const dlock_client *client)
{
    return client->opened_by == getpid() ||
           FAIL(message, "client: it was opened before a fork. Open another in this process");
}

static bool may_use(const dlock_client *client)
{
    return is_given(client, "client") && is_outside_callback() && is_in_its_process(client);
}

/* A thread may be sending other threads' commands. If pthread_cancel ended it then, they would wait
 * for ever. */
static int defer_cancellation(void)
{
    int before = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before);
    return before;
}

static void restore_cancellation(int before)
{
    pthread_setcancelstate(before, &(int){0});
}

dlock_status dlock_client_open_sized(const dlock_client_options *options, size_t size,
                                     dlock_client **client)
{
    if (!is_given(client, "client"))
        return DLOCK_INVALID;
    *client = NULL;
    dlock_client_options checked;
    if (!is_outside_callback() || !options_read_client(options, size, &checked, message))
        return DLOCK_INVALID;
    char error[MESSAGE_SIZE];
    int cancellation = defer_cancellation();
    dlock_status status = client_open(&checked, client, error);
    restore_cancellation(cancellation);
    return status == DLOCK_OK ? DLOCK_OK : REPORT(status, "%s", error);
}

dlock_status dlock_client_close(dlock_client *client)
{
    if (client == NULL)
        return DLOCK_OK;
    if (!may_use(client))
        return DLOCK_INVALID;
    if (client->users > 0)
        return REPORT(DLOCK_INVALID, "client: it still has holds, waiters or owners");
    int cancellation = defer_cancellation();
    client_close(client);
    restore_cancellation(cancellation);
    return DLOCK_OK;
}

dlock_status dlock_owner_open(dlock_client *client, dlock_owner **owner)
{
    if (!is_given(owner, "owner"))
        return DLOCK_INVALID;
    *owner = NULL;
    if (!may_use(client))
        return DLOCK_INVALID;
    if ((*owner = calloc(1, sizeof **owner)) == NULL)
        return REPORT(DLOCK_UNAVAILABLE, "out of memory");
    (*owner)->client = client;
    client->users++;
    return DLOCK_OK;
}

dlock_status dlock_owner_close(dlock_owner *owner)
{
    if (owner == NULL)
        return DLOCK_OK;
    if (!may_use(owner->client))
        return DLOCK_INVALID;
    if (owner->holds != NULL)
        return REPORT(DLOCK_INVALID, "owner: it still holds %s", owner->holds->name);
    owner->client->users--;
    free(owner);
    return DLOCK_OK;
}

static dlock_hold *find_hold(const dlock_owner *owner, const char *name)
{
    dlock_hold *hold = owner != NULL ? owner->holds : NULL;
    while (hold != NULL && strcmp(hold->name, name) != 0)
        hold = hold->tracker->next_of_owner;
    return hold;
}

static dlock_status report_loss(const char *name, lease_loss loss)
{
    static const char *const REASONS[] = {
        [LOSS_RAN_OUT] = "its lease ran out",
        [LOSS_HELD_TOO_LONG] = "it was held for longest_hold_ms",
        [LOSS_GONE] = "the server no longer has it for this owner",
    };
    return REPORT(DLOCK_LOST, "%s was lost: %s", name, REASONS[loss]);
}

static dlock_status reenter(dlock_hold *hold, const dlock_options *options, operation *op)
{
    if (!options_check_reentry(hold, options, message))
        return DLOCK_INVALID;
    if (dlock_hold_check(hold) != DLOCK_OK)
        return DLOCK_LOST;
    dlock_status status = hold_reenter(hold, op);
    if (status == DLOCK_LOST)
        return dlock_hold_check(hold);
    return status == DLOCK_OK ? DLOCK_OK : REPORT(status, "%s", op->error);
}

static dlock_status acquire(dlock_client *client, const char *name, const dlock_options *options,
                            operation *op, dlock_hold **held)
{
    const dlock_kind *kind = options_choose_kind(client, options->kind, message);
    if (kind == NULL)
        return DLOCK_INVALID;
    dlock_hold *hold = NULL;
    hold_request request = {.kind = kind,
                            .name = name,
                            .lease_ms = options->lease_ms,
                            .longest_hold_ms = options->longest_hold_ms};
    operation_wait_up_to(op, options->wait_ms);
    dlock_status status = hold_acquire(client, &request, op, &hold);
    if (status == DLOCK_BUSY)
        return REPORT(status, "%s is held by another owner", name);
    if (status != DLOCK_OK)
        return REPORT(status, "%s", op->error);

    hold->is_single_use = (options->flags & DLOCK_SINGLE_USE) != 0;
    hold->tracker->client = client;
    hold->tracker->options = *options;
    const char *problem = NULL;
    if (lease_left_ms(&hold->tracker->lease) == 0)
        problem = "its lease ran out before the server's answer came";
    else if (options->on_lost != NULL && !notifier_watch(hold))
        problem = "the thread that calls on_lost cannot be started";
    if (problem != NULL) {
        hold_release(hold, op);
        return REPORT(DLOCK_UNAVAILABLE, "%s was given back: %s", name, problem);
    }
    if (options->owner != NULL)
        LL_PREPEND2(options->owner->holds, hold, tracker->next_of_owner);
    *held = hold;
    return DLOCK_OK;
}

dlock_status dlock_hold_acquire_sized(dlock_client *client, const char *name,
                                      const dlock_options *options, size_t size, dlock_hold **hold)
{
    if (!is_given(hold, "hold"))
        return DLOCK_INVALID;
    *hold = NULL;
    dlock_options checked;
    if (!may_use(client) || !options_check_name(name, message) ||
        !options_read_hold(options, size, &checked, message))
        return DLOCK_INVALID;
    if (checked.owner != NULL && checked.owner->client != client)
        return REPORT(DLOCK_INVALID, "owner: it belongs to another client");

    int cancellation = defer_cancellation();
    client->users++;
    operation op = {0};
    dlock_hold *held = find_hold(checked.owner, name);
    dlock_status status =
        held != NULL ? reenter(held, &checked, &op) : acquire(client, name, &checked, &op, &held);
    if (status == DLOCK_OK)
        *hold = held;
    else
        client->users--;
    restore_cancellation(cancellation);
    return status;
}

static void disown(dlock_hold *hold)
{
    if (hold->tracker->options.on_lost != NULL)
        notifier_forget(hold);
    if (hold->tracker->options.owner != NULL)
        LL_DELETE2(hold->tracker->options.owner->holds, hold, tracker->next_of_owner);
}

dlock_status dlock_hold_release(dlock_hold *hold)
{
    if (hold == NULL)
        return DLOCK_OK;
    dlock_client *client = hold->tracker->client;
    if (!may_use(client))
        return DLOCK_INVALID;

    int cancellation = defer_cancellation();
    if (hold->depth == 1)
        disown(hold);
    bool was_lost = dlock_hold_check(hold) == DLOCK_LOST;
    char name[DLOCK_NAME_SIZE];
    memcpy(name, hold->name, sizeof name);
    operation op = {0};
    dlock_status status = hold_release(hold, &op); /* Even a lost one may have left its key. */
    client->users--;
    restore_cancellation(cancellation);

    if (was_lost)
        return DLOCK_LOST;
    if (status == DLOCK_LOST)
        return report_loss(name, LOSS_GONE);
    return status == DLOCK_OK ? DLOCK_OK : REPORT(status, "%s", op.error);
}

dlock_status dlock_hold_check(dlock_hold *hold)
{
    if (!is_given(hold, "hold") || !is_in_its_process(hold->tracker->client))
        return DLOCK_INVALID;
    return lease_left_ms(&hold->tracker->lease) > 0
               ? DLOCK_OK
               : report_loss(hold->name, hold->tracker->lease.loss);
}

int64_t dlock_hold_remaining_ms(dlock_hold *hold)
{
    return hold != NULL && is_in_its_process(hold->tracker->client)
               ? lease_left_ms(&hold->tracker->lease)
               : 0;
}

int64_t dlock_hold_token(const dlock_hold *hold)
{
    return hold != NULL ? hold->token : 0;
}
