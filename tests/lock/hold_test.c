#include "tests/support.h"

/* A second copy of the local lock, whose private map this file can see. */
#define dlock_local local_copy
#include "lock/kinds/02-local.c" /* NOLINT(bugprone-suspicious-include) */

enum { THREADS = 8, TURNS = 15 };

static dlock_status try_lock(const char *kind, dlock_hold **hold)
{
    return acquire_hold(test_client, kind_find(kind), "door", &(dlock_options){0}, &test_op, hold);
}

static void reentry_counts_up_and_only_the_last_release_frees(void **state)
{
    (void)state;
    dlock_hold *hold = NULL;
    assert_int_equal(try_lock("watchdog", &hold), DLOCK_OK);
    assert_int_equal(hold_reenter(hold, &test_op), DLOCK_OK);
    assert_string_equal(ASK("HGET", "door", hold->owner), "2");
    assert_int_equal(hold_release(hold, &test_op), DLOCK_OK);
    assert_string_equal(ASK("HGET", "door", hold->owner), "1");
    assert_int_equal(hold_release(hold, &test_op), DLOCK_OK);
    assert_string_equal(ASK("EXISTS", "door"), "0");
}

static void a_second_acquire_on_the_same_thread_is_a_new_owner(void **state)
{
    (void)state;
    dlock_hold *hold = NULL;
    dlock_hold *second = NULL;
    assert_int_equal(try_lock("watchdog", &hold), DLOCK_OK);
    assert_int_equal(try_lock("watchdog", &second), DLOCK_BUSY);
    assert_int_equal(hold_release(hold, &test_op), DLOCK_OK);
}

static void a_lost_hold_neither_reenters_nor_frees_the_next(void **state)
{
    (void)state;
    dlock_hold *stale = NULL;
    dlock_hold *next = NULL;
    assert_int_equal(try_lock("fenced", &stale), DLOCK_OK);
    ASK("DEL", "door");
    ASK("SCRIPT", "FLUSH");
    assert_int_equal(try_lock("fenced", &next), DLOCK_OK);
    assert_true(next->token > stale->token);
    assert_int_equal(hold_reenter(stale, &test_op), DLOCK_LOST);
    assert_int_equal(hold_release(stale, &test_op), DLOCK_LOST);
    assert_int_equal(hold_release(next, &test_op), DLOCK_OK);
}

static atomic_int inside, turns_alone;

static void *take_turns(void *kind)
{
    operation op = {0};
    dlock_options options = {.wait_ms = TIMEOUT_MS};
    dlock_hold *hold = NULL;
    for (int i = 0; i < TURNS; i++) {
        if (acquire_hold(test_client, kind, "door", &options, &op, &hold) != DLOCK_OK)
            break;
        bool alone = ++inside == 1;
        redis_run(test_redis_client(), &op, ARGV("PING"));
        turns_alone += --inside == 0 && alone;
        hold_release(hold, &op);
    }
    return NULL;
}

static void locks_that_wait_let_everyone_in_one_at_a_time(void **state)
{
    (void)state;
    const dlock_kind *kinds[] = {&local_copy,
                                 kind_find("local"),
                                 kind_find("noexpiry"),
                                 kind_find("lua"),
                                 kind_find("watchdog"),
                                 kind_find("fenced"),
                                 NULL};
    for (const dlock_kind **kind = kinds; *kind != NULL; kind++) {
        pthread_t threads[THREADS];
        turns_alone = 0;
        for (int i = 0; i < THREADS; i++)
            assert_true(thread_start(&threads[i], take_turns, (void *)*kind));
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
        assert_int_equal(turns_alone, THREADS * TURNS);
    }
    assert_null(map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_redis(reentry_counts_up_and_only_the_last_release_frees),
        test_with_redis(a_second_acquire_on_the_same_thread_is_a_new_owner),
        test_with_redis(a_lost_hold_neither_reenters_nor_frees_the_next),
        test_with_redis(locks_that_wait_let_everyone_in_one_at_a_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
