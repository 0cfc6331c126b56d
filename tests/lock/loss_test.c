/* Each way to lose a hold, and how its holder learns of it. */
#include "tests/lock/support.h"

static atomic_int losses;

static dlock_hold *hold_counting_losses(dlock_options options)
{
    losses = 0;
    options.on_lost = count_loss;
    options.context = &losses;
    return door_hold(options);
}

static void assert_lost_once(dlock_hold *hold, const char *why)
{
    assert_eventually(losses > 0);
    assert_fails(dlock_hold_check(hold), DLOCK_LOST, why);
    assert_int_equal(dlock_hold_remaining_ms(hold), 0);
    assert_fails(dlock_hold_release(hold), DLOCK_LOST, why);
    assert_int_equal(losses, 1);
}

static void an_explicit_lease_is_not_renewed_and_its_end_is_told(void **state)
{
    (void)state;
    int64_t asked_at_ms = clock_ms();
    dlock_hold *hold = hold_counting_losses((dlock_options){.lease_ms = BRIEF_MS});
    assert_in_range(dlock_hold_remaining_ms(hold), 0, BRIEF_MS);
    assert_eventually(!door_key_exists());
    assert_lost_once(hold, "door was lost: its lease ran out");
    assert_true(clock_ms() >= asked_at_ms + BRIEF_MS);
    assert_int_equal(redis_calls_of("pexpire"), 2); /* Both are the acquire's. */
}

static void a_renewal_that_finds_another_holder_is_told(void **state)
{
    (void)state;
    door_connect((dlock_client_options){.lease_ms = ROOMY_MS});
    dlock_hold *hold = hold_counting_losses((dlock_options){0});
    ASK("SET", "door", "stranger");
    assert_lost_once(hold, "no longer has it");
    assert_string_equal(ASK("GET", "door"), "stranger");
}

static void renewal_that_fails_for_a_whole_lease_is_told_by_our_own_clock(void **state)
{
    (void)state;
    door_connect((dlock_client_options){.lease_ms = BRIEF_MS});
    dlock_hold *hold = hold_counting_losses((dlock_options){0});
    proxy_stall(door_proxy);
    assert_eventually(losses > 0);
    proxy_resume(door_proxy);
    assert_lost_once(hold, "its lease ran out");
}

static void a_loss_is_told_while_the_renewal_thread_is_stuck(void **state)
{
    (void)state;
    dlock_hold *hold = hold_counting_losses((dlock_options){.lease_ms = ROOMY_MS});

    /* The thread retries this release, and waits TIMEOUT_MS for an answer that does not come. */
    dlock_hold *other = NULL;
    assert_int_equal(dlock_hold_acquire(door_client, "other", NULL, &other), DLOCK_OK);
    ASK("ACL", "SETUSER", "default", "-del");
    assert_int_equal(dlock_hold_release(other), DLOCK_UNAVAILABLE);
    door_arm(PROXY_HOLD_REQUEST, hash_release);
    assert_eventually(proxy_has_struck(door_proxy));

    assert_within(TIMEOUT_MS / 2, losses > 0);
    ASK("ACL", "SETUSER", "default", "+del");
    proxy_resume(door_proxy);
    assert_lost_once(hold, "its lease ran out");
}

static void a_lost_hold_stays_lost_though_redis_still_has_it(void **state)
{
    (void)state;
    dlock_owner *owner = NULL;
    dlock_owner_open(door_client, &owner);
    dlock_hold *hold = hold_counting_losses((dlock_options){.owner = owner, .lease_ms = ROOMY_MS});
    assert_string_equal(ASK("PERSIST", "door"), "1");
    assert_eventually(dlock_hold_check(hold) == DLOCK_LOST);
    assert_false(
        lease_extend(&hold->tracker->lease, NEVER)); /* As the late answer to a renewal would. */
    assert_fails(door_try((dlock_options){.owner = owner}), DLOCK_LOST, "its lease ran out");
    assert_lost_once(hold, "its lease ran out");
    assert_false(door_key_exists());
    assert_int_equal(door_try((dlock_options){.owner = owner}), DLOCK_OK);
    dlock_owner_close(owner);
}

static void a_reentry_that_finds_the_key_gone_is_a_loss_for_every_level(void **state)
{
    (void)state;
    dlock_owner *owner = NULL;
    dlock_owner_open(door_client, &owner);
    dlock_hold *hold = hold_counting_losses((dlock_options){.owner = owner});
    door_hold((dlock_options){.owner = owner});
    ASK("DEL", "door");
    assert_fails(door_try((dlock_options){.owner = owner}), DLOCK_LOST, "no longer has it");
    assert_int_equal(dlock_hold_release(hold), DLOCK_LOST);
    assert_lost_once(hold, "no longer has it");
    dlock_owner_close(owner);
}

static void a_holder_that_hangs_loses_the_lock_after_its_longest_hold(void **state)
{
    (void)state;
    door_connect((dlock_client_options){.lease_ms = ROOMY_MS});
    dlock_hold *hold = hold_counting_losses((dlock_options){.longest_hold_ms = ROOMY_MS + 100});
    dlock_hold *next = door_hold((dlock_options){.wait_ms = TIMEOUT_MS});
    assert_lost_once(hold, "longest_hold_ms");
    assert_int_equal(dlock_hold_release(next), DLOCK_OK);
}

static void a_longest_hold_shortens_a_longer_lease(void **state)
{
    (void)state;
    dlock_hold *hold = hold_counting_losses((dlock_options){.longest_hold_ms = BRIEF_MS});
    assert_eventually(!door_key_exists());
    assert_lost_once(hold, "longest_hold_ms");
}

static void a_grant_that_comes_after_its_lease_is_given_back(void **state)
{
    (void)state;
    ASK("CLIENT", "PAUSE", DECIMAL(BRIEF_MS));
    assert_fails(door_try((dlock_options){.lease_ms = 1}), DLOCK_UNAVAILABLE, "its lease ran out");
    assert_false(door_key_exists());
}

static struct {
    atomic_bool began, ended;
    dlock_status check, release, acquire, close;
} callback;

static void try_everything(dlock_hold *hold, void *context)
{
    (void)context;
    callback.began = true;
    clock_sleep_ms(100); /* Time enough for a release that does not wait to overtake it. */
    callback.check = dlock_hold_check(hold);
    callback.release = dlock_hold_release(hold);
    callback.acquire = door_try((dlock_options){0});
    callback.close = dlock_client_close(door_client);
    callback.ended = true;
}

static void a_callback_may_only_look_and_the_release_waits_for_it(void **state)
{
    (void)state;
    dlock_hold *hold = door_hold((dlock_options){.lease_ms = BRIEF_MS, .on_lost = try_everything});
    assert_eventually(callback.began);
    assert_int_equal(dlock_hold_release(hold), DLOCK_LOST);
    assert_true(callback.ended);
    assert_int_equal(callback.check, DLOCK_LOST);
    assert_int_equal(callback.release, DLOCK_INVALID);
    assert_int_equal(callback.acquire, DLOCK_INVALID);
    assert_int_equal(callback.close, DLOCK_INVALID);
}

static void a_released_hold_is_never_called_back(void **state)
{
    (void)state;
    atomic_int early_losses = 0;
    dlock_options options = {.lease_ms = ROOMY_MS, .on_lost = count_loss, .context = &early_losses};
    assert_int_equal(door_try(options), DLOCK_OK);
    assert_lost_once(hold_counting_losses(options), "its lease ran out");
    assert_int_equal(early_losses, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_door(an_explicit_lease_is_not_renewed_and_its_end_is_told),
        test_with_door(a_renewal_that_finds_another_holder_is_told),
        test_with_door(renewal_that_fails_for_a_whole_lease_is_told_by_our_own_clock),
        test_with_door(a_loss_is_told_while_the_renewal_thread_is_stuck),
        test_with_door(a_lost_hold_stays_lost_though_redis_still_has_it),
        test_with_door(a_reentry_that_finds_the_key_gone_is_a_loss_for_every_level),
        test_with_door(a_holder_that_hangs_loses_the_lock_after_its_longest_hold),
        test_with_door(a_longest_hold_shortens_a_longer_lease),
        test_with_door(a_grant_that_comes_after_its_lease_is_given_back),
        test_with_door(a_callback_may_only_look_and_the_release_waits_for_it),
        test_with_door(a_released_hold_is_never_called_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
