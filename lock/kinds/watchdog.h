/* The parts of the watchdog lock that the fenced lock uses too. */
#pragma once

#include "lock/redisson/redisson.h"

dlock_status watchdog_renew(const dlock_hold *hold, operation *renewal);
dlock_status watchdog_release(dlock_hold *hold);
