/* cmocka, and a real Redis for the tests that need one. */
#pragma once

#include "lab/processes/ask.h"
#include "lock/hold.h"
#include "lock/registry.h"
#include "lock/tracker.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum { TIMEOUT_MS = 20000 };

extern process test_redis;
extern dlock_client *test_client;
extern operation test_op;

/* Lets a test start children, nodes of its own build among them. Call it before any thread. */
void open_test_harness(void);

/* Gives a test a Redis of its own, a client of it, and an operation. */
#define test_with_redis(test) cmocka_unit_test_setup_teardown(test, redis_set_up, redis_tear_down)
int redis_set_up(void **state);
int redis_tear_down(void **state);

/* Replaces test_client. Without a URL, it gets test_redis's. */
void reopen_client(dlock_client_options options);

/* test_client's. */
redis_client *test_redis_client(void);
/* hold_acquire, with the options as the public API takes them. */
dlock_status acquire_hold(dlock_client *client, const dlock_kind *kind, const char *name,
                          const dlock_options *options, operation *op, dlock_hold **hold);

/* Sends a command, and returns its reply as an observer sees it. That lasts until the next. */
#define ASK(...) ask_redis(ARGV(__VA_ARGS__))
const char *ask_redis(string_list command);

#define assert_eventually(condition) assert_within(TIMEOUT_MS, condition)
#define assert_within(timeout_ms, condition)                                                       \
    for (int64_t deadline_ms = clock_ms() + (timeout_ms); !(condition); clock_sleep_ms(1))         \
        if (clock_ms() > deadline_ms)                                                              \
    fail_msg("never came true: %s", #condition)

void assert_contains(const char *text, const char *part);

/* Whether this build has libpq, and this machine the server. */
bool can_test_postgres(void);

/* What `main` returns when the machine lacks something: one skipped test, named by the reason. */
int skip_tests(const char *reason);
