/* A thread of test_client's that waits for a watchdog lock, and releases it at once. */
#pragma once

#include "tests/support.h"

/* Without a limit on the wait. */
dlock_hold *take_watchdog(const char *name, operation *op);

void waiter_start(const char *name);
/* Fails the test unless it is granted. */
void waiter_await(void);
