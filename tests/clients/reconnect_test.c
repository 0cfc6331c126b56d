#include "lab/client/http.h"
#include "lab/processes/replication.h"
#include "tests/chaos/cluster.h"
#include "tests/chaos/proxy.h"
#include "tests/chaos/waiter.h"

#include <stdlib.h>
#include <unistd.h>

enum { SHORT_TIMEOUT_MS = 1000, WATCH_MS = 1200 };

static int64_t statistic(redis_client *client, const char *name)
{
    redis_result stats = redis_command(client, &test_op, ARGV("INFO", "stats"));
    assert_non_null(stats.reply);
    assert_contains(stats.reply->str, name);
    int64_t value = strtoll(strstr(stats.reply->str, name) + strlen(name) + 1, NULL, 10);
    redis_result_free(&stats);
    return value;
}

/* It counts the connection that asks, too. */
static int64_t connections_received(const process *redis)
{
    redis_client *client = ask_connect(redis);
    int64_t count = statistic(client, "total_connections_received");
    redis_close(client);
    return count;
}

static void start_replica(process *replica, const process *master)
{
    ASK_REDIS(master, "CONFIG", "SET", "repl-diskless-sync-delay", "0");
    process_start_redis(replica, ARGV("--replicaof", "127.0.0.1", DECIMAL(master->port),
                                      "--repl-diskless-sync-delay", "0"));
    ask_until_reply_contains(replica, ARGV("ROLE"), "connected");
}

static void every_connection_follows_an_address_that_moves(void **state)
{
    (void)state;
    process next = {0};
    start_replica(&next, &test_redis);
    proxy *address = proxy_open(test_redis.port);
    reopen_client(
        (dlock_client_options){.redis = FORMAT("redis://127.0.0.1:%d", proxy_port(address)),
                               .timeout_ms = TIMEOUT_MS,
                               .lease_ms = 3000});
    dlock_hold *hold = take_watchdog("job", &test_op);
    waiter_start("job");
    string_list listeners = ARGV("PUBSUB", "NUMSUB", "redisson_lock__channel:{job}");
    ask_until_reply_contains(&test_redis, listeners, " 1");
    assert_eventually(test_client->meter.renewals > 0);
    ask_until_replicated(&test_redis);

    ASK_REDIS(&next, "REPLICAOF", "NO", "ONE");
    ASK_REDIS(&test_redis, "REPLICAOF", "127.0.0.1", DECIMAL(next.port));
    proxy_move(address, next.port);
    assert_string_equal(ASK("INCR", "n"), "1");
    assert_string_equal(ASK_REDIS(&next, "GET", "n"), "1");
    ask_until_reply_contains(&next, listeners, " 1");
    int64_t renewals = test_client->meter.renewals;
    assert_eventually(test_client->meter.renewals > renewals);
    assert_int_equal(hold_release(hold, &test_op), DLOCK_OK);
    waiter_await();
    proxy_close(address);
    process_close(&next);
}

static void a_confirmed_call_follows_it_too(void **state)
{
    (void)state;
    process next = {0};
    start_replica(&next, &test_redis);
    proxy *address = proxy_open(test_redis.port);
    reopen_client(
        (dlock_client_options){.redis = FORMAT("redis://127.0.0.1:%d", proxy_port(address)),
                               .timeout_ms = TIMEOUT_MS,
                               .min_replicas = 1});
    redis_call increment = {.command = ARGV("INCR", "n"), .confirm = true};
    redis_result result = redis_send(test_redis_client(), &test_op, &increment);
    redis_result_free(&result);

    ASK_REDIS(&next, "REPLICAOF", "NO", "ONE");
    ASK_REDIS(&test_redis, "REPLICAOF", "127.0.0.1", DECIMAL(next.port));
    proxy_move(address, next.port);
    result = redis_send(test_redis_client(), &test_op, &increment);
    assert_non_null(result.reply);
    assert_int_equal(result.reply->integer, 2);
    assert_false(result.unconfirmed);
    redis_result_free(&result);
    proxy_close(address);
    process_close(&next);
}

/* The URL lists a frozen server first. Once the client has settled, it opens no more connections.
 */
static void check_silent_first_and_idle(const char *scheme, const process *asked, const char *path)
{
    process silent = {0};
    process_start_redis(&silent, ARGV(NULL));
    process_freeze(&silent);
    reopen_client((dlock_client_options){
        .redis = FORMAT("%s://127.0.0.1:%d,127.0.0.1:%d%s", scheme, silent.port, asked->port, path),
        .timeout_ms = SHORT_TIMEOUT_MS});
    assert_string_equal(ASK("INCR", "n"), "1");
    process_kill(&silent);

    const process *watched[] = {asked, &test_redis};
    size_t count = asked == &test_redis ? 1 : 2;
    int64_t before[COUNT(watched)];
    for (size_t i = 0; i < count; i++)
        before[i] = connections_received(watched[i]);
    clock_sleep_ms(WATCH_MS); /* Nothing should happen, so no condition can end this wait. */
    for (size_t i = 0; i < count; i++)
        assert_int_equal(connections_received(watched[i]), before[i] + 1);
    process_close(&silent);
}

static void a_silent_sentinel_is_passed_over_and_connections_are_kept(void **state)
{
    (void)state;
    replication pair = {0};
    replication_open(&pair, &test_redis);
    /* The Sentinel opens two connections of its own to the master. */
    ask_until_reply_contains(&test_redis, ARGV("PUBSUB", "NUMSUB", "__sentinel__:hello"), " 1");
    check_silent_first_and_idle("redis+sentinel", &pair.sentinel, "/money");
    replication_close(&pair);
}

static void a_silent_seed_is_passed_over_and_connections_are_kept(void **state)
{
    (void)state;
    if (!cluster_can_open())
        skip();
    int reservation;
    process_close(&test_redis);
    process_start_redis(&test_redis, ARGV("--cluster-enabled", "yes", "--cluster-port",
                                          DECIMAL(process_reserve_port(&reservation))));
    ASK_REDIS(&test_redis, "CLUSTER", "ADDSLOTSRANGE", "0", "16383");
    ask_until_reply_contains(&test_redis, ARGV("CLUSTER", "INFO"), "cluster_state:ok");
    check_silent_first_and_idle("redis+cluster", &test_redis, "");
    close(reservation);
}

/* The first tries need no pause, and later ones are at least 50 ms apart. */
static int64_t most_tries(int64_t since_ms)
{
    return 25 + (clock_ms() - since_ms) / 50;
}

static void calls_back_off_and_the_first_after_the_trouble_is_served(void **state)
{
    (void)state;
    reopen_client((dlock_client_options){
        .redis = FORMAT("redis://app:pw@127.0.0.1:%d", test_redis.port), .timeout_ms = TIMEOUT_MS});
    int64_t before = connections_received(&test_redis), began_ms = clock_ms();
    for (operation op = {0}; clock_ms() < began_ms + 400; op.timeout_ms ^= TIMEOUT_MS)
        assert_false(redis_run(test_redis_client(), &op, ARGV("PING")));
    assert_in_range(connections_received(&test_redis) - before, 2, most_tries(began_ms));
    ASK_REDIS(&test_redis, "ACL", "SETUSER", "app", "on", ">pw", "+@all");
    assert_string_equal(ASK("PING"), "PONG");
}

static void a_subscriber_backs_off(void **state)
{
    (void)state;
    ASK("PING");
    ASK("CONFIG", "SET", "maxclients", "1");
    event wakeup = {0};
    subscription subscription = {.wakeup = &wakeup};
    int64_t began_ms = clock_ms();
    redis_subscribe(test_redis_client(), "news", &subscription);
    clock_sleep_ms(400);
    ASK("CONFIG", "SET", "maxclients", "100");
    assert_eventually(redis_subscribe(test_redis_client(), "news", &subscription));
    subscription_end(&subscription);
    assert_in_range(statistic(test_redis_client(), "rejected_connections"), 0,
                    most_tries(began_ms));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_redis(every_connection_follows_an_address_that_moves),
        test_with_redis(a_confirmed_call_follows_it_too),
        test_with_redis(a_silent_sentinel_is_passed_over_and_connections_are_kept),
        test_with_redis(a_silent_seed_is_passed_over_and_connections_are_kept),
        test_with_redis(calls_back_off_and_the_first_after_the_trouble_is_served),
        test_with_redis(a_subscriber_backs_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
