/* A client of the public API that reaches its Redis through a proxy. ASK goes around the proxy. */
#pragma once

#include "tests/chaos/proxy.h"
#include "tests/support.h"

/* A hold survives a busy machine on the roomy lease. No test outlasts the endless one. */
enum { BRIEF_MS = 500, ROOMY_MS = 1500, ENDLESS_MS = 600000 };

extern proxy *door_proxy;
extern dlock_client *door_client;

#define test_with_door(test) cmocka_unit_test_setup_teardown(test, door_set_up, door_tear_down)
int door_set_up(void **state);
int door_tear_down(void **state);

/* Replaces door_client. The URL is filled in, and so is a long timeout. */
void door_connect(dlock_client_options options);

/* These use the lock named "door". */
dlock_hold *door_hold(dlock_options options);
/* Gives the lock back if it gets it. */
dlock_status door_try(dlock_options options);
bool door_key_exists(void);

/* Arms the proxy against the next run of a script, such as "hash_renew". */
#define door_arm(proxy_action, script)                                                             \
    proxy_arm(door_proxy,                                                                          \
              (proxy_fault){.action = (proxy_action), .containing = script_##script.sha1})
extern const redis_script script_hash_acquire, script_hash_renew, script_hash_set_depth,
    script_hash_release;

/* How often Redis has run a command, in scripts too. `command` is in lower case. */
long redis_calls_of(const char *command);

/* An on_lost whose context is an atomic_int. */
void count_loss(dlock_hold *hold, void *count);

/* A thread that waits for the door, and gives it back. */
typedef struct {
    pthread_t thread;
    atomic_int thread_id;
    dlock_status status;
    atomic_bool done;
} door_waiter;

void door_waiter_start(door_waiter *waiter);
/* Fails the test unless it gets the lock. */
void door_waiter_finish(door_waiter *waiter);
bool door_has_subscriber(void);

#define assert_fails(call, status, part)                                                           \
    do {                                                                                           \
        assert_int_equal(call, status);                                                            \
        assert_contains(dlock_error_message(), part);                                              \
    } while (0)
