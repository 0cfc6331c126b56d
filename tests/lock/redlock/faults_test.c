/* The kind redlock, with each of its three servers behind a proxy. */
#include "clients/redis/call.h"
#include "tests/chaos/proxy.h"
#include "tests/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { VOTERS = 3, SHORT_MS = 100, ROOMY_LEASE_MS = 1500, ENDLESS_LEASE_MS = 600000 };

static process voters[VOTERS];
static proxy *proxies[VOTERS];
static redis_client *direct[VOTERS];
static char urls[MESSAGE_SIZE];

static void use_lease(int64_t lease_ms)
{
    reopen_client(
        (dlock_client_options){.redlock = urls, .timeout_ms = TIMEOUT_MS, .lease_ms = lease_ms});
}

static int set_up(void **state)
{
    redis_set_up(state);
    urls[0] = '\0';
    for (int i = 0; i < VOTERS; i++) {
        voters[i] = (process){0};
        process_start_redis(&voters[i], ARGV(NULL));
        direct[i] = ask_connect(&voters[i]);
        proxies[i] = proxy_open(voters[i].port);
        text_append(urls, sizeof urls, "127.0.0.1:%d,", proxy_port(proxies[i]));
    }
    use_lease(ENDLESS_LEASE_MS);
    return 0;
}

static int tear_down(void **state)
{
    redis_tear_down(state);
    for (int i = 0; i < VOTERS; i++) {
        redis_close(direct[i]);
        proxy_close(proxies[i]);
        process_close(&voters[i]);
    }
    return 0;
}

#define ASK_VOTER(voter, ...) ask_voter(voter, ARGV(__VA_ARGS__))
static const char *ask_voter(int voter, string_list command)
{
    static char text[STEP_TEXT_SIZE];
    operation op = {0};
    redis_result result = redis_command(direct[voter], &op, command);
    assert_non_null(result.reply);
    redis_result_describe(&result, &op, text);
    redis_result_free(&result);
    return text;
}

static bool has_key(int voter)
{
    return strcmp(ASK_VOTER(voter, "EXISTS", "door"), "1") == 0;
}

static long sets_seen(int voter)
{
    static const char FIELD[] = "cmdstat_set:calls=";
    const char *line = strstr(ASK_VOTER(voter, "INFO", "commandstats"), FIELD);
    return line != NULL ? strtol(line + strlen(FIELD), NULL, 10) : 0;
}

static dlock_status try_door(dlock_options options, dlock_hold **hold)
{
    return acquire_hold(test_client, kind_find("redlock"), "door", &options, &test_op, hold);
}

static dlock_hold *hold_door(void)
{
    dlock_hold *hold = NULL;
    assert_int_equal(try_door((dlock_options){.wait_ms = TIMEOUT_MS}, &hold), DLOCK_OK);
    return hold;
}

static void a_round_waits_for_every_healthy_server(void **state)
{
    (void)state;
    for (int round = 0; round < 50; round++) {
        dlock_hold *hold = hold_door();
        for (int i = 0; i < VOTERS; i++)
            assert_string_equal(ASK_VOTER(i, "GET", "door"), hold->owner);
        assert_int_equal(hold_release(hold, &test_op), DLOCK_OK);
        for (int i = 0; i < VOTERS; i++)
            assert_false(has_key(i));
    }
}

static void a_try_without_a_majority_is_taken_back_on_silent_servers_too(void **state)
{
    (void)state;
    hold_release(hold_door(), &test_op);
    for (int i = 1; i < VOTERS; i++)
        proxy_arm(proxies[i], (proxy_fault){.action = PROXY_HOLD_REQUEST, .containing = "NX"});
    test_op.timeout_ms = ROOMY_LEASE_MS;
    dlock_hold *hold = NULL;
    assert_int_equal(try_door((dlock_options){0}, &hold), DLOCK_UNAVAILABLE);
    assert_contains(test_op.error, "did not answer: timed out");
    for (int i = 0; i < VOTERS; i++) {
        proxy_resume(proxies[i]);
        assert_eventually(sets_seen(i) == 2);
        assert_eventually(!has_key(i));
    }
}

static void a_set_whose_reply_was_lost_is_taken_back(void **state)
{
    (void)state;
    for (int i = 1; i < VOTERS; i++)
        proxy_arm(proxies[i], (proxy_fault){.action = PROXY_DROP_REPLY, .containing = "NX"});
    dlock_hold *hold = NULL;
    assert_int_equal(try_door((dlock_options){0}, &hold), DLOCK_UNAVAILABLE);
    for (int i = 0; i < VOTERS; i++) {
        assert_int_equal(sets_seen(i), 1);
        assert_eventually(!has_key(i));
    }
}

static void validity_is_the_lease_less_the_time_taken_and_the_drift(void **state)
{
    (void)state;
    process_freeze(&voters[2]); /* The round lasts for as long as it waits for this one. */
    dlock_hold *hold = hold_door();
    int64_t left_ms = hold->tracker->lease.good_until_ms - clock_ms();
    assert_in_range(left_ms, ENDLESS_LEASE_MS - 6002 - TIMEOUT_MS, ENDLESS_LEASE_MS - 6002 - 500);
    assert_int_equal(hold_release(hold, &test_op), DLOCK_OK);

    assert_eventually(try_door((dlock_options){.lease_ms = 2}, &hold) == DLOCK_UNAVAILABLE &&
                      strstr(test_op.error, "a lease of 2 ms is too short") != NULL);
}

/* The first try's delete is held up until a later try of the same hold has that server's key. */
static void a_late_delete_of_an_earlier_try_spares_the_later_one(void **state)
{
    (void)state;
    reopen_client((dlock_client_options){.redlock = urls, .timeout_ms = 1000, .lease_ms = 600000});
    ASK_VOTER(0, "SET", "door", "stranger", "PX", "2500");
    ASK_VOTER(1, "SET", "door", "stranger");
    ASK_VOTER(2, "SET", "door", "stranger", "PX", "2500");
    proxy_arm(proxies[2], (proxy_fault){.action = PROXY_HOLD_REQUEST, .containing = "EVAL"});
    dlock_hold *hold = hold_door();
    assert_true(proxy_has_struck(proxies[2]));
    ASK_VOTER(2, "CONFIG", "RESETSTAT");
    proxy_resume(proxies[2]);
    assert_eventually(strstr(ASK_VOTER(2, "INFO", "commandstats"), "cmdstat_eval:") != NULL);
    assert_string_equal(ASK_VOTER(2, "GET", "door"), hold->owner);
    assert_int_equal(hold_release(hold, &test_op), DLOCK_OK);
}

static void a_frozen_server_is_not_waited_for_again_and_rejoins(void **state)
{
    (void)state;
    hold_release(hold_door(), &test_op);
    process_freeze(&voters[0]);
    int64_t deadline_ms = clock_ms() + TIMEOUT_MS; /* Waiting in each round would take 100 s. */
    for (int round = 0; round < 100; round++) {
        assert_int_equal(hold_release(hold_door(), &test_op), DLOCK_OK);
        assert_true(clock_ms() < deadline_ms);
    }
    process_thaw(&voters[0]);
    assert_eventually(sets_seen(0) >= 2 && !has_key(0));
    assert_int_equal(sets_seen(0), 2); /* No backlog was kept for it. */

    process_kill(&voters[1]);
    assert_int_equal(hold_release(hold_door(), &test_op), DLOCK_OK);
}

static void a_majority_keeps_renewing(void **state)
{
    (void)state;
    use_lease(ROOMY_LEASE_MS);
    dlock_hold *hold = hold_door();
    process_freeze(&voters[1]);
    int64_t first_end_ms = clock_ms() + ROOMY_LEASE_MS;
    assert_eventually(clock_ms() > first_end_ms && hold->tracker->lease.good_until_ms > clock_ms());
    assert_true(hold->tracker->lease.good_until_ms <= clock_ms() + ROOMY_LEASE_MS - hold->drift_ms);
    assert_true(has_key(0) && has_key(2));
    assert_int_equal(hold_release(hold, &test_op), DLOCK_OK);
}

static void a_hold_is_lost_with_its_majority_and_spares_the_stranger(void **state)
{
    (void)state;
    use_lease(ROOMY_LEASE_MS);
    dlock_hold *hold = hold_door();
    for (int i = 1; i < VOTERS; i++)
        ASK_VOTER(i, "SET", "door", "stranger");
    assert_eventually(hold->tracker->lease.good_until_ms == 0);
    assert_int_equal(hold_reenter(hold, &test_op), DLOCK_LOST);
    assert_int_equal(hold_release(hold, &test_op), DLOCK_LOST);
    assert_false(has_key(0));
    assert_string_equal(ASK_VOTER(1, "PTTL", "door"), "-1");
}

static void a_hold_that_no_majority_renews_ends_by_its_own_clock(void **state)
{
    (void)state;
    use_lease(ROOMY_LEASE_MS);
    dlock_hold *hold = hold_door();
    process_freeze(&voters[0]);
    process_kill(&voters[1]);
    assert_eventually(hold->tracker->lease.good_until_ms == 0);
    assert_int_not_equal(hold_release(hold, &test_op), DLOCK_OK);
}

static void a_release_that_no_majority_took_is_tried_again(void **state)
{
    (void)state;
    dlock_hold *hold = hold_door();
    for (int i = 1; i < VOTERS; i++)
        ASK_VOTER(i, "ACL", "SETUSER", "default", "-eval");
    assert_int_equal(hold_release(hold, &test_op), DLOCK_UNAVAILABLE);
    assert_contains(test_op.error, "refused: NOPERM");
    ASK_VOTER(1, "ACL", "SETUSER", "default", "+eval");
    assert_eventually(!has_key(1));
}

static void only_the_last_release_of_a_reentered_hold_deletes(void **state)
{
    (void)state;
    dlock_hold *hold = hold_door();
    assert_int_equal(hold_reenter(hold, &test_op), DLOCK_OK);
    assert_int_equal(hold_release(hold, &test_op), DLOCK_OK);
    dlock_hold *other = NULL;
    assert_int_equal(try_door((dlock_options){.wait_ms = SHORT_MS}, &other), DLOCK_BUSY);
    assert_int_equal(hold_release(hold, &test_op), DLOCK_OK);
    assert_false(has_key(0));
}

#define test_with_voters(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_voters(a_round_waits_for_every_healthy_server),
        test_with_voters(a_try_without_a_majority_is_taken_back_on_silent_servers_too),
        test_with_voters(a_set_whose_reply_was_lost_is_taken_back),
        test_with_voters(validity_is_the_lease_less_the_time_taken_and_the_drift),
        test_with_voters(a_late_delete_of_an_earlier_try_spares_the_later_one),
        test_with_voters(a_frozen_server_is_not_waited_for_again_and_rejoins),
        test_with_voters(a_majority_keeps_renewing),
        test_with_voters(a_hold_is_lost_with_its_majority_and_spares_the_stranger),
        test_with_voters(a_hold_that_no_majority_renews_ends_by_its_own_clock),
        test_with_voters(a_release_that_no_majority_took_is_tried_again),
        test_with_voters(only_the_last_release_of_a_reentered_hold_deletes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
