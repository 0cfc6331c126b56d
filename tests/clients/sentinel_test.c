#include "lab/processes/ask.h"
#include "lab/processes/replication.h"
#include "tests/chaos/load.h"
#include "tests/chaos/waiter.h"

static replication pair;

static int set_up(void **state)
{
    redis_set_up(state);
    replication_open(&pair, &test_redis);
    return 0;
}

static int tear_down(void **state)
{
    load_close();
    redis_tear_down(state);
    replication_close(&pair);
    return 0;
}

static void set_sentinel(const char *name, const char *value)
{
    ask_until_reply_contains(&pair.sentinel, ARGV("SENTINEL", "SET", "money", name, value), "OK");
}

static void no_approved_payment_is_lost_in_two_failovers(void **state)
{
    (void)state;
    load_start(pair.url);
    process_kill(pair.master);
    set_sentinel("failover-timeout", "2000");
    set_sentinel("down-after-milliseconds", "500");
    replication_await_promotion(&pair);
    set_sentinel("down-after-milliseconds", "600000");
    replication_rejoin(&pair);
    load_await_progress();

    /* This time the replica is surely behind. */
    ask_until_reply_contains(&pair.sentinel, ARGV("SENTINEL", "REPLICAS", "money"),
                             "master-link-status ok");
    replication_cut(&pair);
    load_await_unknown();
    replication_fail_over(&pair);
    replication_rejoin(&pair);
    load_await_progress();
    load_audit();
}

static void a_renewal_and_a_waiter_follow_the_master(void **state)
{
    (void)state;
    reopen_client(
        (dlock_client_options){.redis = pair.url, .timeout_ms = TIMEOUT_MS, .lease_ms = 12000});
    dlock_hold *hold = take_watchdog("job", &test_op);
    waiter_start("job");
    string_list listeners = ARGV("PUBSUB", "NUMSUB", "redisson_lock__channel:{job}");
    ask_until_reply_contains(pair.master, listeners, " 1");
    ask_until_replicated(pair.master);

    replication_fail_over(&pair);
    int64_t renewals = test_client->meter.renewals;
    ask_until_reply_contains(pair.master, listeners, " 1");
    assert_eventually(test_client->meter.renewals > renewals);
    assert_int_equal(hold_release(hold, &test_op), DLOCK_OK);
    waiter_await();
}

static void a_master_that_comes_back_as_a_replica_is_not_believed(void **state)
{
    (void)state;
    reopen_client((dlock_client_options){.redis = pair.url, .timeout_ms = 200});
    assert_eventually(strcmp(ASK("PING"), "PONG") == 0);
    ASK_REDIS(pair.master, "REPLICAOF", "127.0.0.1", DECIMAL(pair.replica->port));
    ASK_REDIS(pair.master, "CLIENT", "KILL", "TYPE", "normal");
    assert_eventually(strstr(ASK("GET", "7310"), "is no longer the master") != NULL);
}

static void a_dead_sentinel_is_passed_over_and_a_login_is_offered(void **state)
{
    (void)state;
    process dead = {0};
    process_prepare(&dead, "", "");
    ASK_REDIS(pair.master, "CONFIG", "SET", "requirepass", "pw");
    ASK_REDIS(&pair.sentinel, "ACL", "SETUSER", "default", "resetpass", ">pw");
    reopen_client(
        (dlock_client_options){.redis = FORMAT("redis+sentinel://:pw@%s,127.0.0.1:%d/money/3",
                                               dead.url, pair.sentinel.port),
                               .timeout_ms = TIMEOUT_MS});
    assert_contains(ASK("CLIENT", "INFO"), "db=3");

    reopen_client((dlock_client_options){
        .redis = FORMAT("redis+sentinel://:pw@127.0.0.1:%d/monye", pair.sentinel.port),
        .timeout_ms = 200});
    assert_eventually(strstr(ASK("PING"), "knows no master named monye") != NULL);
    process_close(&dead);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(no_approved_payment_is_lost_in_two_failovers, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_renewal_and_a_waiter_follow_the_master, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_master_that_comes_back_as_a_replica_is_not_believed,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_dead_sentinel_is_passed_over_and_a_login_is_offered,
                                        set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
