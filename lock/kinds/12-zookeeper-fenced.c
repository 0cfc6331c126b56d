/* zookeeper-fenced: the ZooKeeper lock, with the number of the transaction that created its node as
 * the token. Nodes hold the lock in the order of their creation, so each holder's token is higher.
 *
 * Mends zookeeper: the data can refuse a holder whose session ended while it was paused.
 * Breaks when:     the data does not check the token at the read as well as at the write.
 * See it:          overspend scenario frozen --variant zookeeper-fenced
 */
#include "lock/kinds/zookeeper.h"

/* The node's own sequence number would not do: it starts again when an empty queue is removed. */
static dlock_status zookeeper_fenced_acquire(dlock_hold *hold)
{
    dlock_status status = zookeeper_acquire(hold);
    if (status == DLOCK_OK)
        hold->token = queue_creation_number(hold);
    return status;
}

const dlock_kind dlock_zookeeper_fenced = {
    .name = "zookeeper-fenced",
    .lease_ms = ZK_SESSION_MS,
    .acquire = zookeeper_fenced_acquire,
    .release = queue_leave,
    .renew = queue_renew,
    .set_depth = queue_set_depth,
    .backend = "zookeeper",
    .state_size = sizeof(queue_state),
};
