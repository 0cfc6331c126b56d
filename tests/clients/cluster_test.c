#include "clients/redis/cluster.h"
#include "lab/processes/ask.h"
#include "tests/chaos/cluster.h"
#include "tests/chaos/load.h"
#include "tests/chaos/waiter.h"

static cluster servers;

static int set_up(void **state)
{
    (void)state;
    cluster_open(&servers);
    reopen_client((dlock_client_options){
        .redis = servers.url, .timeout_ms = TIMEOUT_MS, .lease_ms = 3600000});
    return 0;
}

static int tear_down(void **state)
{
    load_close();
    redis_tear_down(state);
    cluster_close(&servers);
    return 0;
}

static void slots_are_the_servers_own(void **state)
{
    (void)state;
    for (string_list key = ARGV("6602", "", "差旅", "lock:6602", "budget:{6602}", "a{}b", "a{b",
                                "{{a}}", "a{b}{c}", "}{");
         *key != NULL; key++)
        assert_string_equal(DECIMAL(cluster_slot(*key)),
                            ASK_REDIS(&servers.shards[0].first, "CLUSTER", "KEYSLOT", *key));
}

static void a_plain_url_is_told_to_say_cluster(void **state)
{
    (void)state;
    assert_contains(ASK_REDIS(cluster_other_shard(&servers, "k")->pair.master, "GET", "k"),
                    "use redis+cluster://");
}

static void commands_scripts_and_transactions_follow_ask_and_moved(void **state)
{
    (void)state;
    static const redis_script add = {"add", "0000000000000000000000000000000000000000",
                                     "return redis.call('INCR', KEYS[1])"};
    shard *to = cluster_other_shard(&servers, "n");
    cluster_begin_move(&servers, "n", to);
    assert_string_equal(ASK("INCR", "n"), "1");
    redis_call script = {.script = &add, .keys = KEYS("n"), .arguments = ARGV(NULL)};
    redis_result result = redis_send(test_redis_client(), &test_op, &script);
    assert_int_equal(result.reply->integer, 2);
    redis_result_free(&result);
    string_list increment = ARGV("INCR", "n");
    redis_call twice = {.transaction = (string_list[]){increment, increment, NULL}};
    result = redis_send(test_redis_client(), &test_op, &twice);
    assert_non_null(result.reply);
    redis_result_free(&result);
    cluster_finish_move(&servers, "n", to);
    assert_string_equal(ASK("INCR", "n"), "5");
    assert_string_equal(ASK_REDIS(to->pair.master, "GET", "n"), "5");
}

/* The lease is an hour, so only the message can wake it. */
static void a_waiter_follows_its_slot(void **state)
{
    (void)state;
    dlock_hold *hold = take_watchdog("job", &test_op);
    waiter_start("job");
    string_list listeners = ARGV("PUBSUB", "SHARDNUMSUB", "redisson_lock__channel:{job}");
    ask_until_reply_contains(cluster_shard_of(&servers, "job")->pair.master, listeners, " 1");
    shard *to = cluster_other_shard(&servers, "job");
    cluster_begin_move(&servers, "job", to);
    cluster_finish_move(&servers, "job", to);
    ask_until_reply_contains(to->pair.master, listeners, " 1");
    assert_int_equal(hold_release(hold, &test_op), DLOCK_OK);
    waiter_await();
}

static void move_under_load(const char *key, shard *to, bool claims_need_it)
{
    const process *source = cluster_shard_of(&servers, key)->pair.master;
    if (source == to->pair.master)
        return;
    ASK_REDIS(source, "CONFIG", "RESETSTAT");
    cluster_begin_move(&servers, key, to);
    if (claims_need_it)
        ask_until_reply_contains(source, ARGV("INFO", "errorstats"), "TRYAGAIN");
    cluster_finish_move(&servers, key, to);
    load_await_progress();
}

static void no_approved_payment_is_lost_in_a_reshard_and_a_failover(void **state)
{
    (void)state;
    load_start(servers.url);
    shard *victim = &servers.shards[0]; /* The only one that the nodes were told of. */
    for (string_list account = load_accounts(); *account != NULL; account++) {
        move_under_load(*account, cluster_other_shard(&servers, *account), true);
        move_under_load(*account, victim, true);
        move_under_load(FORMAT("lock:%s", *account), victim, false);
    }
    replication_cut(&victim->pair);
    load_await_unknown();
    cluster_fail_over(&servers, victim);
    load_await_progress();
    load_audit();
}

int main(void)
{
    open_test_harness();
    if (!cluster_can_open())
        return skip_tests("needs Redis 7");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slots_are_the_servers_own),
        cmocka_unit_test(a_plain_url_is_told_to_say_cluster),
        cmocka_unit_test(commands_scripts_and_transactions_follow_ask_and_moved),
        cmocka_unit_test(a_waiter_follows_its_slot),
        cmocka_unit_test(no_approved_payment_is_lost_in_a_reshard_and_a_failover),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
