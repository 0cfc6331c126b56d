#include "tests/lock/support.h"

#include <stdio.h>
#include <stdlib.h>

static void a_try_asks_once_and_a_timed_wait_lasts_its_time(void **state)
{
    (void)state;
    dlock_hold *hold = door_hold((dlock_options){0});
    long before = redis_calls_of("evalsha");
    assert_fails(door_try((dlock_options){0}), DLOCK_BUSY, "door is held by another owner");
    assert_int_equal(redis_calls_of("evalsha"), before + 1);

    int64_t began_ms = clock_ms();
    assert_int_equal(door_try((dlock_options){.wait_ms = 100}), DLOCK_BUSY);
    assert_true(clock_ms() >= began_ms + 100);
    dlock_hold_release(hold);
}

static long wake_ups(const door_waiter *waiter)
{
    static const char LABEL[] = "voluntary_ctxt_switches:";
    char line[256];
    snprintf(line, sizeof line, "/proc/self/task/%d/status", waiter->thread_id);
    FILE *status = fopen(line, "r");
    assert_non_null(status);
    long count = -1;
    while (fgets(line, sizeof line, status) != NULL) {
        if (strncmp(line, LABEL, strlen(LABEL)) == 0)
            count = strtol(line + strlen(LABEL), NULL, 10);
    }
    fclose(status);
    assert_true(count >= 0);
    return count;
}

/* The holder has tried once, and the waiter before and after it subscribed. */
static void await_sleeping_waiter(void)
{
    assert_eventually(door_has_subscriber() && redis_calls_of("pttl") >= 3);
}

static bool is_still_for_a_while(const door_waiter *waiter)
{
    long wake_ups_before = wake_ups(waiter);
    long tries_before = redis_calls_of("evalsha");
    clock_sleep_ms(ROOMY_MS);
    return wake_ups(waiter) == wake_ups_before && redis_calls_of("evalsha") == tries_before;
}

static void a_waiter_neither_wakes_nor_asks_between_its_looks(void **state)
{
    (void)state;
    dlock_hold *hold = door_hold((dlock_options){0});
    door_waiter waiter;
    door_waiter_start(&waiter);
    await_sleeping_waiter();
    assert_eventually(is_still_for_a_while(&waiter));
    assert_fails(dlock_client_close(door_client), DLOCK_INVALID, "waiters");
    dlock_hold_release(hold);
    door_waiter_finish(&waiter);
}

static void a_release_while_the_waiter_subscribes_is_not_missed(void **state)
{
    (void)state;
    dlock_hold *hold = door_hold((dlock_options){0});
    proxy_arm(door_proxy, (proxy_fault){.action = PROXY_HOLD_REQUEST, .containing = "SUBSCRIBE"});
    door_waiter waiter;
    door_waiter_start(&waiter);
    assert_eventually(proxy_has_struck(door_proxy));
    assert_int_equal(dlock_hold_release(hold), DLOCK_OK);
    proxy_resume(door_proxy);
    door_waiter_finish(&waiter);
}

static void a_release_while_the_subscription_is_broken_is_not_missed(void **state)
{
    (void)state;
    dlock_hold *hold = door_hold((dlock_options){0});
    door_waiter waiter;
    door_waiter_start(&waiter);
    assert_eventually(door_has_subscriber());
    string_list release_unheard[] = {ARGV("CLIENT", "KILL", "TYPE", "pubsub"), ARGV("DEL", "door"),
                                     NULL};
    redis_result result =
        redis_send(test_redis_client(), &test_op, &(redis_call){.transaction = release_unheard});
    assert_non_null(result.reply);
    redis_result_free(&result);
    door_waiter_finish(&waiter);
    assert_int_equal(dlock_hold_release(hold), DLOCK_LOST);
}

static void a_waiter_that_may_not_subscribe_keeps_looking(void **state)
{
    (void)state;
    ASK("ACL", "SETUSER", "default", "-subscribe");
    dlock_hold *hold = door_hold((dlock_options){0});
    door_waiter waiter;
    door_waiter_start(&waiter);
    assert_eventually(redis_calls_of("pttl") >= 5);
    assert_false(door_has_subscriber());
    assert_int_equal(dlock_hold_release(hold), DLOCK_OK);
    door_waiter_finish(&waiter);
}

/* A server that is being killed can still accept a connection, and then drops that one too. */
static void a_waiter_outlasts_two_dropped_connections_in_a_row(void **state)
{
    (void)state;
    dlock_hold *hold = door_hold((dlock_options){0});
    door_waiter waiter;
    door_waiter_start(&waiter);
    await_sleeping_waiter();
    proxy_arm(door_proxy, (proxy_fault){.action = PROXY_DROP_REPLY,
                                        .containing = script_hash_acquire.sha1,
                                        .repeats = 1});
    assert_int_equal(dlock_hold_release(hold), DLOCK_OK);
    door_waiter_finish(&waiter);
    assert_true(proxy_has_struck(door_proxy));
}

static void a_waiter_gets_a_lock_that_expires_unannounced(void **state)
{
    (void)state;
    dlock_hold *stale = door_hold((dlock_options){.lease_ms = BRIEF_MS});
    dlock_hold *next = door_hold((dlock_options){.wait_ms = TIMEOUT_MS});
    assert_int_equal(dlock_hold_check(stale), DLOCK_LOST);
    assert_true(dlock_hold_token(next) > dlock_hold_token(stale));
    assert_int_equal(dlock_hold_release(stale), DLOCK_LOST);
    assert_int_equal(dlock_hold_release(next), DLOCK_OK);
}

static void cancelling_a_waiter_does_not_interrupt_its_call(void **state)
{
    (void)state;
    door_arm(PROXY_HOLD_REQUEST, hash_acquire);
    door_waiter waiter;
    door_waiter_start(&waiter);
    assert_eventually(proxy_has_struck(door_proxy));
    pthread_cancel(waiter.thread);
    proxy_resume(door_proxy);
    door_waiter_finish(&waiter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_door(a_try_asks_once_and_a_timed_wait_lasts_its_time),
        test_with_door(a_waiter_neither_wakes_nor_asks_between_its_looks),
        test_with_door(a_release_while_the_waiter_subscribes_is_not_missed),
        test_with_door(a_release_while_the_subscription_is_broken_is_not_missed),
        test_with_door(a_waiter_that_may_not_subscribe_keeps_looking),
        test_with_door(a_waiter_outlasts_two_dropped_connections_in_a_row),
        test_with_door(a_waiter_gets_a_lock_that_expires_unannounced),
        test_with_door(cancelling_a_waiter_does_not_interrupt_its_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
