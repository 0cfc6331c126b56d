/* Reads the balance and the locks from a stage's servers, without knowing how a lock is stored.
 * A key counts as a request's lock if it appeared during that request's acquire, and it has a
 * lease, or has the account's lock name, or is listed by the back end's inspector. */
#pragma once

#include "lab/backends/servers.h"
#include "lab/scenarios/scenario.h"

#define STAGE_KMCODE "6602"

enum { MAX_KEYS = 64 };

/* Where a key is. The numbers between these two stand for the back end's Redis servers. */
enum { IN_MASTER = 0, IN_INSPECTOR = 1 + BACKEND_MAX_SERVERS };

typedef struct {
    lock_name name;
    int server;
    int64_t expires_at_ms; /* No later than it really does. NEVER without a lease. */
    int owner;             /* The request whose lock it is, or NO_REQUEST. */
} seen_key;

typedef struct keyspace {
    const servers *servers;
    redis_client *redis[IN_INSPECTOR];
    const lock_inspector *inspector; /* NULL if all the servers are Redis. */
    void *inspector_connection;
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
