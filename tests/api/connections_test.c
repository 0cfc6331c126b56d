/* More connections than a shell can hold. The other limits are in limits.bats. */
#include "lab/client/http.h"
#include "tests/support.h"

#include <stdlib.h>
#include <sys/resource.h>

enum { CONNECTIONS = 2000, LONG_TIMEOUT_MS = 90000 /* A sanitizer starts threads slowly. */ };

static process node;
static http_call calls[CONNECTIONS], probe;

static void allow_many_sockets(void)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

static int unanswered(CURLM *multi)
{
    int running = 0;
    curl_multi_perform(multi, &running);
    return running;
}

static long open_connections(void)
{
    static const char GAUGE[] = "\nreimbursed_connections ";
    assert_true(http_ask(&probe, "GET", FORMAT("%s/metrics", node.url), NULL));
    assert_contains(probe.text, GAUGE);
    return strtol(strstr(probe.text, GAUGE) + strlen(GAUGE), NULL, 10);
}

static void two_thousand_claims_are_in_flight_at_once_and_all_are_paid(void **state)
{
    (void)state;
    process_start_node(&node, test_redis.url,
                       ARGV("--redis-timeout-ms", "600000", "--lease-ms", "600000",
                            "--idle-seconds", "600", "--log", "off"));
    CURLM *multi = curl_multi_init();
    for (int i = 0; i < CONNECTIONS; i++) {
        ASK("SET", DECIMAL(i), "100");
        http_prepare(&calls[i], "POST", FORMAT("%s/reimbursement?variant=fenced", node.url),
                     FORMAT("{\"kmcode\": \"%d\", \"jine\": 45}", i), ARGV(NULL));
        curl_multi_add_handle(multi, calls[i].easy);
    }

    process_freeze(&test_redis); /* No claim can end before the last has begun. */
    assert_within(LONG_TIMEOUT_MS,
                  unanswered(multi) == CONNECTIONS && open_connections() > CONNECTIONS);
    process_thaw(&test_redis);
    assert_within(LONG_TIMEOUT_MS, unanswered(multi) == 0);

    for (int i = 0; i < CONNECTIONS; i++) {
        http_finish(&calls[i], CURLE_OK);
        assert_contains(calls[i].text, "\"code\":\"approved\"");
        assert_string_equal(json_text(calls[i].json, "kmcode"), DECIMAL(i));
        assert_int_equal(json_whole(calls[i].json, "balance"), 55);
        curl_multi_remove_handle(multi, calls[i].easy);
        http_close(&calls[i]);
    }
    curl_multi_cleanup(multi);
    assert_within(LONG_TIMEOUT_MS, open_connections() == 1);
    http_close(&probe);
    process_close(&node);
}

int main(void)
{
    allow_many_sockets();
    const struct CMUnitTest tests[] = {
        test_with_redis(two_thousand_claims_are_in_flight_at_once_and_all_are_paid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
