/* The part of the ZooKeeper lock that zookeeper-fenced uses too. */
#pragma once

#include "lock/zookeeper/queue.h"

dlock_status zookeeper_acquire(dlock_hold *hold);
