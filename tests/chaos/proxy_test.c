/* Each fault of the proxy, and what the Redis client makes of it. */
#include "lab/client/http.h"
#include "tests/chaos/proxy.h"
#include "tests/support.h"

enum { SHORT_TIMEOUT_MS = 50 };

static proxy *between;
static redis_client *proxied;

static int set_up(void **state)
{
    redis_set_up(state);
    between = proxy_open(test_redis.port);
    proxied = ask_connect_url(FORMAT("redis://127.0.0.1:%d", proxy_port(between)));
    return !redis_run(proxied, &test_op, ARGV("SET", "n", "0"));
}

static int tear_down(void **state)
{
    redis_close(proxied);
    proxy_close(between);
    return redis_tear_down(state);
}

/* The new count, or 0 if the outcome is unknown. */
static int64_t count_up(int64_t timeout_ms)
{
    test_op.timeout_ms = timeout_ms;
    redis_result result = redis_command(proxied, &test_op, ARGV("INCR", "n"));
    assert_int_equal(test_op.failure, result.reply != NULL ? FAILURE_NONE : FAILURE_UNKNOWN);
    int64_t count = result.reply != NULL ? result.reply->integer : 0;
    redis_result_free(&result);
    return count;
}

static void a_dropped_reply_is_unknown_and_its_command_ran_once(void **state)
{
    (void)state;
    proxy_arm(between, (proxy_fault){PROXY_DROP_REPLY, .containing = "INCR", .skip = 1});
    assert_true(redis_run(proxied, &test_op, ARGV("PING")));
    assert_int_equal(count_up(TIMEOUT_MS), 1);
    assert_false(proxy_has_struck(between));
    assert_int_equal(count_up(TIMEOUT_MS), 0);
    assert_true(proxy_has_struck(between));
    assert_int_equal(count_up(TIMEOUT_MS), 3);
}

static void a_swallowed_reply_ran_and_a_swallowed_request_did_not(void **state)
{
    (void)state;
    proxy_arm(between, (proxy_fault){.action = PROXY_SWALLOW_REPLY});
    assert_int_equal(count_up(SHORT_TIMEOUT_MS), 0);
    assert_eventually(proxy_has_struck(between));
    assert_int_equal(count_up(TIMEOUT_MS), 2);
    proxy_arm(between, (proxy_fault){.action = PROXY_SWALLOW_REQUEST});
    assert_int_equal(count_up(SHORT_TIMEOUT_MS), 0);
    assert_eventually(proxy_has_struck(between));
    assert_int_equal(count_up(TIMEOUT_MS), 3);
}

static void a_held_request_is_overtaken_and_still_arrives(void **state)
{
    (void)state;
    proxy_arm(between, (proxy_fault){.action = PROXY_HOLD_REQUEST});
    assert_int_equal(count_up(SHORT_TIMEOUT_MS), 0);
    assert_eventually(proxy_has_struck(between));
    assert_int_equal(count_up(TIMEOUT_MS), 1);
    proxy_resume(between);
    assert_eventually(strcmp(ASK("GET", "n"), "2") == 0);
}

static void a_stall_loses_nothing_and_a_cut_is_mended(void **state)
{
    (void)state;
    proxy_stall(between);
    assert_int_equal(count_up(SHORT_TIMEOUT_MS), 0);
    assert_string_equal(ASK("GET", "n"), "0");
    proxy_resume(between);
    assert_eventually(strcmp(ASK("GET", "n"), "1") == 0);
    assert_int_equal(count_up(TIMEOUT_MS), 2);
    proxy_cut(between);
    assert_eventually(strstr(ASK("INFO", "clients"), "connected_clients:1\r"));
    assert_int_equal(count_up(TIMEOUT_MS), 3);
}

#define test_with_proxy(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_proxy(a_dropped_reply_is_unknown_and_its_command_ran_once),
        test_with_proxy(a_swallowed_reply_ran_and_a_swallowed_request_did_not),
        test_with_proxy(a_held_request_is_overtaken_and_still_arrives),
        test_with_proxy(a_stall_loses_nothing_and_a_cut_is_mended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
