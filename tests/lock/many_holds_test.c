/* Renewal with many holds, a distant server, or a stalled one.
 * HOLDS=10000 DELAY_MS=1 KEEP_MS=10000 runs them at the size that docs/library.md states. */
#include "tests/chaos/cluster.h"
#include "tests/lock/support.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_HOLDS = 10000, LEASE_MS = 3000, STALLED_HOLDS = 300 };

static dlock_hold *holds[MAX_HOLDS];
static int hold_count;
static cluster servers;

static int setting(const char *variable, int otherwise)
{
    const char *text = getenv(variable);
    return text != NULL ? (int)strtol(text, NULL, 10) : otherwise;
}

static dlock_hold *hold_one(const char *kind, const char *name, meter *meter)
{
    dlock_hold *hold = NULL;
    hold_request request = {.kind = kind_find(kind), .name = name, .meter = meter};
    operation_wait_up_to(&test_op, TIMEOUT_MS);
    if (hold_acquire(test_client, &request, &test_op, &hold) != DLOCK_OK)
        fail_msg("no hold: %s", test_op.error);
    return hold;
}

static void hold_many(const char *kind, const char *prefix, int count)
{
    assert_in_range(count, 1, MAX_HOLDS);
    for (hold_count = 0; hold_count < count; hold_count++)
        holds[hold_count] = hold_one(kind, JOINED(64, prefix, DECIMAL(hold_count)), NULL);
}

/* Returns how many of them had been lost. */
static int release_many(void)
{
    int lost = 0;
    for (int i = 0; i < hold_count; i++)
        lost += hold_release(holds[i], &test_op) != DLOCK_OK;
    return lost;
}

/* Whether the hold has been renewed at that time or later, or is lost and never will be. */
static bool has_lasted_until(const dlock_hold *hold, int64_t time_ms)
{
    lease *lease = &hold->tracker->lease;
    return lease_left_ms(lease) == 0 || lease->good_until_ms >= time_ms + hold->lease_ms;
}

/* Takes the locks while the servers are near, and keeps them while they are far. */
static void assert_all_are_kept(proxy *const *proxies, int proxy_count)
{
    hold_many("watchdog", "door", setting("HOLDS", 600));
    for (int i = 0; i < proxy_count; i++)
        proxy_delay(proxies[i], setting("DELAY_MS", 10));
    int64_t end_ms = clock_ms() + setting("KEEP_MS", 0);
    for (int i = 0; i < hold_count; i++)
        assert_eventually(has_lasted_until(holds[i], end_ms));
    for (int i = 0; i < proxy_count; i++)
        proxy_delay(proxies[i], 0);
    assert_int_equal(release_many(), 0);
    print_message("%d holds, %s renewals, %s failed\n", hold_count,
                  DECIMAL(test_client->meter.renewals),
                  DECIMAL(test_client->meter.failed_renewals));
}

static void distant_holds_are_kept(void **state)
{
    (void)state;
    proxy *proxy = proxy_open(test_redis.port);
    reopen_client((dlock_client_options){
        .redis = JOINED(PROCESS_URL_SIZE, "redis://127.0.0.1:", DECIMAL(proxy_port(proxy))),
        .timeout_ms = TIMEOUT_MS,
        .lease_ms = LEASE_MS});
    assert_all_are_kept(&proxy, 1);
    proxy_close(proxy);
}

static bool knows_port(const process *node, int port)
{
    return strstr(ASK_REDIS(node, "CLUSTER", "NODES"), JOINED(16, ":", DECIMAL(port), "@")) != NULL;
}

/* Each master tells clients to reach it through its proxy. */
static void distant_holds_are_kept_on_a_cluster_whose_replicas_confirm(void **state)
{
    (void)state;
    if (!cluster_can_open())
        skip();
    proxy *proxies[SHARD_COUNT];
    for (int i = 0; i < SHARD_COUNT; i++) {
        process *master = servers.shards[i].pair.master;
        proxies[i] = proxy_open(master->port);
        ASK_REDIS(master, "CONFIG", "SET", "cluster-announce-port",
                  DECIMAL(proxy_port(proxies[i])));
    }
    for (int i = 0; i < SHARD_COUNT; i++)
        assert_eventually(knows_port(&servers.shards[0].first, proxy_port(proxies[i])));
    reopen_client((dlock_client_options){
        .redis = servers.url, .timeout_ms = TIMEOUT_MS, .lease_ms = LEASE_MS, .min_replicas = 1});
    assert_all_are_kept(proxies, SHARD_COUNT);
    for (int i = 0; i < SHARD_COUNT; i++)
        proxy_close(proxies[i]);
}

/* The many holds are on the servers that stall, and their renewals fall due at that moment. */
static void assert_is_kept_during_stall(const char *name, process *stalled, int stalled_count)
{
    static meter meter;
    test_client->lease_ms = ROOMY_MS;
    dlock_hold *healthy = hold_one("watchdog", name, &meter);
    for (int i = 0; i < stalled_count; i++)
        assert_string_equal(ASK_REDIS(&stalled[i], "CLIENT", "PAUSE", "60000", "WRITE"), "OK");
    for (int i = 0; i < hold_count; i++)
        scheduler_run_now(&test_client->renewer, &holds[i]->tracker->renewal);
    int64_t end_ms = clock_ms() + ROOMY_MS / 2;
    assert_eventually(has_lasted_until(healthy, end_ms));
    bool was_kept = lease_left_ms(&healthy->tracker->lease) > 0;
    int64_t renewals_on_stalled = test_client->meter.renewals;
    for (int i = 0; i < stalled_count; i++)
        ASK_REDIS(&stalled[i], "CLIENT", "UNPAUSE");

    assert_true(was_kept);
    assert_int_equal(renewals_on_stalled, 0);
    assert_eventually(test_client->meter.renewals == hold_count);
    assert_int_equal(hold_release(healthy, &test_op), DLOCK_OK);
    assert_int_equal(release_many(), 0);
}

static void a_stalled_redlock_costs_a_redis_lock_nothing(void **state)
{
    (void)state;
    static process voters[3];
    for (size_t i = 0; i < COUNT(voters); i++)
        process_start_redis(&voters[i], ARGV(NULL));
    reopen_client((dlock_client_options){
        .redlock = JOINED(MESSAGE_SIZE, voters[0].url, ",", voters[1].url, ",", voters[2].url),
        .timeout_ms = TIMEOUT_MS,
        .lease_ms = ENDLESS_MS});
    hold_many("redlock", "door", STALLED_HOLDS);
    assert_is_kept_during_stall("gate", voters, COUNT(voters));
    for (size_t i = 0; i < COUNT(voters); i++)
        process_close(&voters[i]);
}

static void a_stalled_cluster_node_costs_the_others_nothing(void **state)
{
    (void)state;
    if (!cluster_can_open())
        skip();
    shard *stalled = cluster_shard_of(&servers, "a");
    assert_ptr_not_equal(stalled, cluster_shard_of(&servers, "b"));
    reopen_client((dlock_client_options){
        .redis = servers.url, .timeout_ms = TIMEOUT_MS, .lease_ms = ENDLESS_MS});
    hold_many("watchdog", "{a}", STALLED_HOLDS);
    assert_is_kept_during_stall("b", stalled->pair.master, 1);
}

static int open_cluster(void **state)
{
    (void)state;
    open_test_harness();
    if (cluster_can_open())
        cluster_open(&servers);
    return 0;
}

static int close_cluster(void **state)
{
    (void)state;
    if (cluster_can_open())
        cluster_close(&servers);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_redis(distant_holds_are_kept),
        test_with_redis(a_stalled_redlock_costs_a_redis_lock_nothing),
        test_with_redis(a_stalled_cluster_node_costs_the_others_nothing),
        /* Last, because the Cluster is of no use once the proxies have gone. */
        test_with_redis(distant_holds_are_kept_on_a_cluster_whose_replicas_confirm),
    };
    return cmocka_run_group_tests(tests, open_cluster, close_cluster);
}
