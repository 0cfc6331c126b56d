/* The parts of the watchdog lock that the fenced lock is built from. */
#pragma once

#include "lock/kind.h"

enum { REDISSON_NAME_SIZE = DLOCK_NAME_SIZE + 32 };

/* Redisson's names for what lies beside a lock. The braces keep them in the lock's Cluster slot. */
#define BESIDE_LOCK(prefix, hold) redisson_name((char[REDISSON_NAME_SIZE]){0}, prefix, (hold)->name)
#define RELEASE_CHANNEL(hold) BESIDE_LOCK("redisson_lock__channel", hold)
const char *redisson_name(char text[REDISSON_NAME_SIZE], const char *prefix, const char *lock);

/* `keys` is the lock, and then the counter to draw a token from, if one is wanted. */
dlock_status watchdog_try_keys(dlock_hold *hold, string_list keys);
dlock_status watchdog_renew(const dlock_hold *hold, operation *renewer);
dlock_status watchdog_set_depth(dlock_hold *hold);
dlock_status watchdog_release(dlock_hold *hold);
