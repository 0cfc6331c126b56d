/* An acquire outlasts trouble that passes, and gives up on trouble that does not. */
#include "lab/client/http.h"
#include "tests/chaos/cluster.h"
#include "tests/lock/support.h"

static cluster servers;

static int set_up(void **state)
{
    cluster_open(&servers);
    return door_set_up(state);
}

static int tear_down(void **state)
{
    cluster_close(&servers);
    return door_tear_down(state);
}

static void connect_to(const char *url)
{
    assert_int_equal(dlock_client_close(door_client), DLOCK_OK);
    dlock_client_options options = {.redis = url, .timeout_ms = BRIEF_MS};
    assert_int_equal(dlock_client_open(&options, &door_client), DLOCK_OK);
}

static void assert_waits_its_time(const char *kind, const char *refusal)
{
    int64_t began_ms = clock_ms();
    assert_fails(door_try((dlock_options){.kind = kind, .wait_ms = BRIEF_MS + 200}),
                 DLOCK_UNAVAILABLE, refusal);
    assert_true(clock_ms() >= began_ms + BRIEF_MS + 200);
}

static bool always(void *unused)
{
    (void)unused;
    return true;
}

static void a_read_only_server_is_waited_for_until_cancellation(void **state)
{
    (void)state;
    ASK("REPLICAOF", "127.0.0.1", DECIMAL(test_redis.port)); /* Of itself: it never syncs. */
    connect_to(test_redis.url);
    assert_waits_its_time("lua", "READONLY");
    int64_t began_ms = clock_ms();
    operation cancelled = {.is_cancelled = always};
    dlock_hold *hold;
    assert_int_equal(acquire_hold(test_client, kind_find("fenced"), "door",
                                  &(dlock_options){.wait_ms = DLOCK_FOREVER}, &cancelled, &hold),
                     DLOCK_UNAVAILABLE);
    assert_true(clock_ms() < began_ms + TIMEOUT_MS); /* It did not sit out the call's retries. */

    door_waiter waiter;
    long before = redis_calls_of("evalsha");
    door_waiter_start(&waiter);
    assert_eventually(redis_calls_of("evalsha") > before + 1);
    ASK("REPLICAOF", "NO", "ONE");
    door_waiter_finish(&waiter);
}

static void a_migrating_slot_is_waited_for(void **state)
{
    (void)state;
    connect_to(servers.url);
    assert_int_equal(door_try((dlock_options){.wait_ms = TIMEOUT_MS}), DLOCK_OK);
    shard *to = cluster_other_shard(&servers, "door");
    cluster_begin_move(&servers, "door", to);
    door_waiter waiter;
    door_waiter_start(&waiter);
    assert_waits_its_time("fenced", "TRYAGAIN");
    cluster_finish_move(&servers, "door", to);
    door_waiter_finish(&waiter);
}

static void a_name_works_on_a_cluster_or_is_invalid(void **state)
{
    (void)state;
    connect_to(servers.url);
    dlock_options fenced = {.wait_ms = TIMEOUT_MS};
    dlock_options watchdog = {.kind = "watchdog", .wait_ms = TIMEOUT_MS};
    dlock_hold *hold;
    for (string_list name = ARGV("a}b", "{}x", "a{b", "}{", "{}{a}"); *name != NULL; name++) {
        assert_fails(dlock_hold_acquire(door_client, *name, &fenced, &hold), DLOCK_INVALID,
                     "braces");
        assert_int_equal(dlock_hold_acquire(door_client, *name, &watchdog, &hold), DLOCK_OK);
        assert_int_equal(dlock_hold_release(hold), DLOCK_OK);
    }
    for (string_list name = ARGV("{a}b", "a}{b}", "{{a}}"); *name != NULL; name++) {
        assert_int_equal(dlock_hold_acquire(door_client, *name, &fenced, &hold), DLOCK_OK);
        assert_int_equal(dlock_hold_release(hold), DLOCK_OK);
    }
}

static void a_wrong_password_ends_an_endless_wait(void **state)
{
    (void)state;
    dlock_options for_ever = {.wait_ms = DLOCK_FOREVER};
    connect_to(FORMAT("redis://nobody:wrong@127.0.0.1:%d", test_redis.port));
    assert_fails(door_try(for_ever), DLOCK_UNAVAILABLE, "password");

    /* The password changes after the client has learnt the slots. */
    for (int i = 0; i < SHARD_COUNT; i++)
        ASK_REDIS(servers.shards[i].pair.master, "ACL", "SETUSER", "app", "on", ">old", "~*",
                  "+@all");
    connect_to(FORMAT("redis+cluster://app:old@127.0.0.1:%d", servers.shards[0].first.port));
    assert_int_equal(door_try(for_ever), DLOCK_OK);
    ASK_REDIS(cluster_shard_of(&servers, "door")->pair.master, "ACL", "DELUSER", "app");
    assert_fails(door_try(for_ever), DLOCK_UNAVAILABLE, "password");
}

static void a_dead_master_is_waited_for(void **state)
{
    (void)state;
    connect_to(servers.url);
    assert_int_equal(door_try((dlock_options){.wait_ms = TIMEOUT_MS}), DLOCK_OK);
    shard *victim = cluster_shard_of(&servers, "door");
    ask_until_replicated(victim->pair.master);
    process_freeze(victim->pair.master);
    door_waiter waiter;
    door_waiter_start(&waiter);
    cluster_fail_over(&servers, victim);
    door_waiter_finish(&waiter);
}

int main(void)
{
    open_test_harness();
    if (!cluster_can_open())
        return skip_tests("needs Redis 7");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_read_only_server_is_waited_for_until_cancellation),
        cmocka_unit_test(a_migrating_slot_is_waited_for),
        cmocka_unit_test(a_name_works_on_a_cluster_or_is_invalid),
        cmocka_unit_test(a_wrong_password_ends_an_endless_wait),
        cmocka_unit_test(a_dead_master_is_waited_for),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
