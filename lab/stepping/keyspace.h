/* The lab's own view of a stage's servers. It knows no lock's layout: a lock is whatever appeared
 * during an acquire with a lease, as an ephemeral node, or under the account's lock name. */
#pragma once

#include "lab/backends/servers.h"
#include "lab/backends/znodes.h"
#include "lab/scenarios/scenario.h"

#define STAGE_KMCODE "6602"

enum { MAX_KEYS = 64, KEY_NAME_SIZE = 160 };

/* Redlock's servers lie between the first two. */
enum { IN_MASTER = 0, IN_ZOOKEEPER = 1 + REDLOCK_SERVERS };

typedef struct {
    char name[KEY_NAME_SIZE];
    int server;
    int64_t expires_at_ms; /* No later than it really does. NEVER without a lease. */
    int owner;             /* The request whose lock it is, or NO_REQUEST. */
} seen_key;

typedef struct keyspace {
    const servers *servers;
    redis_client *redis[IN_ZOOKEEPER];
    znodes *znodes;
    int64_t balance, paid;
    seen_key keys[MAX_KEYS];
    size_t key_count;
} keyspace;

/* What happened to a request's lock between two calls of keyspace_refresh. */
typedef enum {
    LOCK_UNCHANGED,
    LOCK_DELETED,
    LOCK_EXPIRED,
    LOCK_DELETED_OR_EXPIRED, /* A lock that ends with a session has no expiry time to tell by. */
} lock_change;

void keyspace_open(keyspace *keyspace, const servers *servers);
void keyspace_close(keyspace *keyspace);
void keyspace_follow_master(keyspace *keyspace);
void keyspace_empty(keyspace *keyspace);

/* Reads the servers again, and reports what happened to each request's lock. New keys belong to
 * `acquirer`, which may be NO_REQUEST. `granted` says that its acquire has just succeeded. */
void keyspace_refresh(keyspace *keyspace, int acquirer, bool granted,
                      lock_change changes[MAX_REQUESTS]);

bool keyspace_has_lock(const keyspace *keyspace, int request);
bool keyspace_has_lease(const keyspace *keyspace, int request);
/* Removes the request's keys that have a lease, as if the lease had ended. */
void keyspace_expire(keyspace *keyspace, int request);
