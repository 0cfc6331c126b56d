/* Everything that a lock in lock/kinds/ is written with. */
#pragma once

#include "lock/client.h"

#include <string.h>

enum { DLOCK_NAME_SIZE = 512, DLOCK_OWNER_SIZE = 64 };

/* A file in lock/kinds/ that defines `const dlock_kind dlock_NAME = ...` is found by the build. */
typedef struct {
    const char *name;
    int64_t lease_ms; /* Unless the user asks for another. 0: the lock never expires. */
    dlock_status (*acquire)(dlock_hold *hold);
    dlock_status (*release)(dlock_hold *hold);

    /* Optional. It runs on the renewal thread, which is why it has a caller of its own.
     * A kind that renews must bear its release being sent twice: a failed one is retried. */
    dlock_status (*renew)(const dlock_hold *hold, operation *renewer);
    /* Optional: records a new hold->depth. Without it, only this process counts. */
    dlock_status (*set_depth)(dlock_hold *hold);
    /* A try and the release are one command each, and may share a round trip with the holder's. */
    bool takes_riders;
    /* Optional: where the lock lives, if not in the client's Redis. */
    const backend *backend;
} dlock_kind;

/* One acquisition, from the first try to the release. */
struct dlock_hold {
    const dlock_kind *kind;
    dlock_client *client;
    redis_client *redis;
    void *servers; /* Its backend's. */
    operation *op;
    dlock_options options; /* Of the first acquire. */

    char name[DLOCK_NAME_SIZE];
    char owner[DLOCK_OWNER_SIZE]; /* "<client uuid>:<number>", never used again. */
    int64_t lease_ms;
    int64_t drift_ms;      /* The end of each lease, which its holder does not count on. */
    int64_t give_up_at_ms; /* On the caller's clock. */
    int64_t retry_in_ms;   /* Set by a failed try that learnt when the lock expires. */
    bool gives_way; /* It waited behind this process's last holder, so another process is next. */
    int depth;
    int64_t token;
    uint32_t servers_reached; /* Redlock: those that may have the key. */
    waiter waiter;
    renewal renewal;
    notice notice;
    dlock_hold *next_of_owner;
    meter *meter;
    int64_t granted_at_us;
};

/* NULL if this build has no such kind. */
const dlock_kind *kind_find(const char *name);

/* Plain commands on the lock's key. A key of another type is someone else's lock. */

/* `value` is "" if there is no key. */
dlock_status key_get(dlock_hold *hold, char *value, size_t size);
dlock_status key_set(dlock_hold *hold, const char *value);
/* SET NX, with the hold's lease if it has one. DLOCK_BUSY if the key exists. */
dlock_status key_set_if_absent(dlock_hold *hold, const char *value);
dlock_status key_delete(dlock_hold *hold);
/* Runs a script on the key that answers 1 if the lock was the owner's, and 0 if not. */
dlock_status key_eval_as_owner(const dlock_hold *hold, operation *op, const redis_script *script,
                               string_list arguments);

/* Ways to wait. Each repeats `attempt` while it says DLOCK_BUSY and the caller has patience. */

typedef dlock_status lock_attempt(dlock_hold *hold);

/* The article's loop: three tries, 0 to 14 ms apart. */
dlock_status try_three_times(dlock_hold *hold, lock_attempt *attempt);
dlock_status retry_until_deadline(dlock_hold *hold, lock_attempt *attempt);
/* Sleeps until a message on `channel`, or for hold->retry_in_ms: expiry publishes nothing.
 * The attempt must bear being sent twice. */
dlock_status retry_when_published(dlock_hold *hold, lock_attempt *attempt, const char *channel);
/* Sleeps until the caller's bell rings, or for `most_ms`. False once patience has run out. */
bool wait_a_while(dlock_hold *hold, int64_t most_ms);
