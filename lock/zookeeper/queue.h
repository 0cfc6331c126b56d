/* What the ZooKeeper locks are written with: a queue of nodes, laid out as Curator's
 * InterProcessMutex lays it out. Each of these is one step at most, and ends within the timeout. */
#pragma once

#include "lock/kind.h"

enum { ZK_SESSION_MS = 30000 };

extern const backend zookeeper_backend;

typedef struct zk_ticket zk_ticket;

/* Creates the hold's node at the end of the queue. Whatever it returns, end with queue_settle. */
dlock_status queue_join(dlock_hold *hold, zk_ticket **joined);
/* DLOCK_BUSY while another node is ahead. DLOCK_UNAVAILABLE if the hold's own has gone. */
dlock_status queue_look(dlock_hold *hold, zk_ticket *ticket);
/* DLOCK_BUSY: the caller's bell will ring when the node just ahead goes. DLOCK_OK: it has gone. */
dlock_status queue_watch_ahead(dlock_hold *hold, zk_ticket *ticket);
/* Starts the lease if `status` is DLOCK_OK, and otherwise leaves the queue. Returns the outcome. */
dlock_status queue_settle(dlock_hold *hold, zk_ticket *ticket, dlock_status status);

/* The number of the transaction that created the hold's node. 0 if the lease has ended. */
int64_t queue_czxid(const dlock_hold *hold);
/* Asks whether the node is still there, and if so extends the lease. */
dlock_status queue_renew(const dlock_hold *hold, operation *renewer);
/* ZooKeeper is not told the depth, so this only says whether the lock is still held. */
dlock_status queue_set_depth(dlock_hold *hold);
/* Deletes the node. If that fails, it is tried again for as long as the session lives. */
dlock_status queue_leave(dlock_hold *hold);
