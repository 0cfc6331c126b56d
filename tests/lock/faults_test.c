/* Faults that other lock libraries have shipped. Those that end in a loss are in loss_test.c. */
#include "tests/lock/support.h"

static dlock_owner *new_owner(void)
{
    dlock_owner *owner = NULL;
    assert_int_equal(dlock_owner_open(door_client, &owner), DLOCK_OK);
    return owner;
}

static void await_renewal(void)
{
    long before = redis_calls_of("pexpire");
    assert_eventually(redis_calls_of("pexpire") > before);
}

static void an_acquire_that_timed_out_but_ran_is_cleaned_up_and_not_counted(void **state)
{
    (void)state;
    door_connect((dlock_client_options){.timeout_ms = BRIEF_MS, .lease_ms = ENDLESS_MS});
    dlock_options options = {.owner = new_owner(), .wait_ms = TIMEOUT_MS};
    door_arm(PROXY_SWALLOW_REPLY, hash_acquire);
    assert_fails(door_try(options), DLOCK_UNAVAILABLE, "timed out");

    dlock_hold *hold = door_hold(options);
    assert_int_equal(redis_calls_of("incr"), 2);
    assert_string_equal(ASK("HVALS", "door"), "1");
    assert_int_equal(dlock_hold_release(hold), DLOCK_OK);
    assert_false(door_key_exists());
    dlock_owner_close(options.owner);
}

static void an_acquire_that_arrives_after_its_clean_up_expires_unrenewed(void **state)
{
    (void)state;
    door_connect((dlock_client_options){.timeout_ms = BRIEF_MS, .lease_ms = ROOMY_MS});
    door_arm(PROXY_HOLD_REQUEST, hash_acquire);
    assert_int_equal(door_try((dlock_options){0}), DLOCK_UNAVAILABLE);
    assert_eventually(redis_calls_of("hexists") > 0);
    proxy_resume(door_proxy);
    assert_eventually(redis_calls_of("hset") == 1);
    assert_eventually(!door_key_exists());
    assert_int_equal(redis_calls_of("pexpire"), 2); /* Both are the acquire's. */
}

static void after_a_lost_release_the_same_thread_and_owner_do_not_reenter(void **state)
{
    (void)state;
    dlock_options options = {.owner = new_owner()};
    dlock_hold *hold = door_hold(options);
    ASK("ACL", "SETUSER", "default", "-del");
    assert_int_equal(dlock_hold_release(hold), DLOCK_UNAVAILABLE);
    assert_int_equal(door_try(options), DLOCK_BUSY);
    assert_int_equal(door_try((dlock_options){0}), DLOCK_BUSY);
    ASK("ACL", "SETUSER", "default", "+del");
    assert_eventually(!door_key_exists());
    dlock_owner_close(options.owner);
}

static void a_release_that_never_arrived_is_sent_again_before_the_client_closes(void **state)
{
    (void)state;
    dlock_hold *hold = door_hold((dlock_options){0});
    ASK("ACL", "SETUSER", "default", "-del");
    assert_int_equal(dlock_hold_release(hold), DLOCK_UNAVAILABLE);
    assert_eventually(redis_calls_of("hexists") >= 2);
    ASK("ACL", "SETUSER", "default", "+del");
    door_connect((dlock_client_options){0});
    assert_false(door_key_exists());
}

static void a_clean_up_that_fails_as_the_client_closes_is_not_its_last(void **state)
{
    (void)state;
    door_connect((dlock_client_options){.timeout_ms = ROOMY_MS, .lease_ms = ENDLESS_MS});
    dlock_hold *hold = door_hold((dlock_options){0});
    ASK("ACL", "SETUSER", "default", "-del");
    assert_int_equal(dlock_hold_release(hold), DLOCK_UNAVAILABLE);
    door_arm(PROXY_SWALLOW_REQUEST, hash_release);
    assert_eventually(proxy_has_struck(door_proxy));
    ASK("ACL", "SETUSER", "default", "+del");
    door_connect((dlock_client_options){0});
    assert_false(door_key_exists());
}

static void an_inner_release_whose_reply_is_lost_counts_once(void **state)
{
    (void)state;
    dlock_options options = {.owner = new_owner()};
    dlock_hold *hold = door_hold(options);
    door_hold(options);
    door_hold(options);
    door_arm(PROXY_DROP_REPLY, hash_set_depth);
    assert_int_equal(dlock_hold_release(hold), DLOCK_UNAVAILABLE);
    assert_string_equal(ASK("HVALS", "door"), "2");
    assert_int_equal(dlock_hold_release(hold), DLOCK_OK);
    assert_string_equal(ASK("HVALS", "door"), "1");
    assert_int_equal(dlock_hold_release(hold), DLOCK_OK);
    assert_false(door_key_exists());
    dlock_owner_close(options.owner);
}

static void a_reentry_whose_reply_is_lost_is_not_counted(void **state)
{
    (void)state;
    dlock_options options = {.owner = new_owner()};
    dlock_hold *hold = door_hold(options);
    door_arm(PROXY_DROP_REPLY, hash_set_depth);
    assert_int_equal(door_try(options), DLOCK_UNAVAILABLE);
    assert_int_equal(dlock_hold_release(hold), DLOCK_OK);
    assert_false(door_key_exists());
    dlock_owner_close(options.owner);
}

static void a_release_sent_twice_reports_no_loss_and_spares_the_next_holder(void **state)
{
    (void)state;
    atomic_int losses = 0;
    dlock_hold *hold = door_hold((dlock_options){.on_lost = count_loss, .context = &losses});
    door_arm(PROXY_DROP_REPLY, hash_release);
    assert_fails(dlock_hold_release(hold), DLOCK_UNAVAILABLE, "dropped the connection");
    dlock_hold *next = door_hold((dlock_options){0});
    assert_eventually(redis_calls_of("hexists") == 2);
    assert_int_equal(dlock_hold_release(next), DLOCK_OK);
    assert_int_equal(losses, 0);
}

static void a_renewal_that_arrives_after_the_release_leaves_no_key(void **state)
{
    (void)state;
    door_connect((dlock_client_options){.lease_ms = ROOMY_MS});
    door_arm(PROXY_HOLD_REQUEST, hash_renew);
    dlock_hold *hold = door_hold((dlock_options){0});
    assert_eventually(proxy_has_struck(door_proxy));
    assert_int_equal(dlock_hold_release(hold), DLOCK_OK);
    long before = redis_calls_of("hexists");
    proxy_resume(door_proxy);
    assert_eventually(redis_calls_of("hexists") > before);
    assert_false(door_key_exists());
}

static void renewal_resumes_after_a_cut_and_serves_later_holds(void **state)
{
    (void)state;
    door_connect((dlock_client_options){.lease_ms = ROOMY_MS});
    dlock_hold *hold = door_hold((dlock_options){0});
    await_renewal();
    proxy_cut(door_proxy);
    await_renewal();
    await_renewal();
    assert_int_equal(dlock_hold_release(hold), DLOCK_OK);

    hold = door_hold((dlock_options){0});
    await_renewal();
    assert_int_equal(dlock_hold_release(hold), DLOCK_OK);
}

static void renewal_leaves_a_connection_that_has_gone_silent(void **state)
{
    (void)state;
    door_connect((dlock_client_options){.timeout_ms = BRIEF_MS, .lease_ms = 2L * ROOMY_MS});
    door_arm(PROXY_SWALLOW_REPLY, hash_renew);
    dlock_hold *hold = door_hold((dlock_options){0});
    assert_eventually(proxy_has_struck(door_proxy));
    await_renewal();
    assert_int_equal(dlock_hold_release(hold), DLOCK_OK);
}

static void an_emptied_script_cache_goes_unseen(void **state)
{
    (void)state;
    door_connect((dlock_client_options){.lease_ms = ROOMY_MS});
    dlock_options options = {.owner = new_owner()};
    ASK("SCRIPT", "FLUSH");
    dlock_hold *hold = door_hold(options);
    ASK("SCRIPT", "FLUSH");
    assert_int_equal(door_try(options), DLOCK_OK);
    ASK("SCRIPT", "FLUSH");
    await_renewal();
    ASK("SCRIPT", "FLUSH");
    assert_int_equal(dlock_hold_release(hold), DLOCK_OK);
    dlock_owner_close(options.owner);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_door(an_acquire_that_timed_out_but_ran_is_cleaned_up_and_not_counted),
        test_with_door(an_acquire_that_arrives_after_its_clean_up_expires_unrenewed),
        test_with_door(after_a_lost_release_the_same_thread_and_owner_do_not_reenter),
        test_with_door(a_release_that_never_arrived_is_sent_again_before_the_client_closes),
        test_with_door(a_clean_up_that_fails_as_the_client_closes_is_not_its_last),
        test_with_door(an_inner_release_whose_reply_is_lost_counts_once),
        test_with_door(a_reentry_whose_reply_is_lost_is_not_counted),
        test_with_door(a_release_sent_twice_reports_no_loss_and_spares_the_next_holder),
        test_with_door(a_renewal_that_arrives_after_the_release_leaves_no_key),
        test_with_door(renewal_resumes_after_a_cut_and_serves_later_holds),
        test_with_door(renewal_leaves_a_connection_that_has_gone_silent),
        test_with_door(an_emptied_script_cache_goes_unseen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
