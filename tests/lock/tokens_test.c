/* The fenced lock's counter: when Redis loses it, and when it is not wanted. */
#include "tests/lock/support.h"

#define COUNTER "redisson_lock_token:{door}"

static int64_t draw_token(uint64_t flags)
{
    dlock_hold *hold = door_hold((dlock_options){.flags = flags});
    int64_t token = dlock_hold_token(hold);
    assert_string_equal(ASK("GET", COUNTER), DECIMAL(token));
    assert_int_equal(dlock_hold_release(hold), DLOCK_OK);
    return token;
}

static void tokens_rise_when_the_counter_is_lost_or_set_back(void **state)
{
    (void)state;
    int64_t first = draw_token(0);
    ASK("FLUSHALL");
    int64_t second = draw_token(0);
    ASK("SET", COUNTER, DECIMAL(first));
    assert_true(first < second && second < draw_token(0));
}

static void a_counter_that_is_ahead_of_the_clock_goes_on_exactly(void **state)
{
    (void)state;
    ASK("SET", COUNTER, "8000000000000001");
    assert_int_equal(draw_token(0), 8000000000000002);
    assert_string_equal(ASK("INCR", COUNTER), "8000000000000003"); /* As Redisson does. */
    assert_int_equal(draw_token(0), 8000000000000004);
}

static void without_time_the_counter_counts_and_is_kept(void **state)
{
    (void)state;
    ASK("ACL", "SETUSER", "default", "-time");
    assert_int_equal(draw_token(DLOCK_SINGLE_USE), 1);
    assert_int_equal(draw_token(DLOCK_SINGLE_USE), 2);
}

static void a_single_use_leaves_no_key_and_tokens_still_rise(void **state)
{
    (void)state;
    int64_t first = draw_token(DLOCK_SINGLE_USE);
    assert_true(draw_token(DLOCK_SINGLE_USE) > first);
    assert_string_equal(ASK("DBSIZE"), "0");
    assert_fails(door_try((dlock_options){.flags = 4}), DLOCK_INVALID, "flags");
}

static void a_single_use_keeps_a_counter_that_others_have_used(void **state)
{
    (void)state;
    ASK("INCR", COUNTER);
    int64_t token = draw_token(DLOCK_SINGLE_USE);
    assert_string_equal(ASK("GET", COUNTER), DECIMAL(token));

    ASK("DEL", COUNTER);
    dlock_hold *stale = door_hold((dlock_options){.flags = DLOCK_SINGLE_USE});
    token = dlock_hold_token(stale);
    ASK("DEL", "door");
    ASK("INCR", COUNTER);
    assert_int_equal(dlock_hold_release(stale), DLOCK_LOST);
    assert_string_equal(ASK("GET", COUNTER), DECIMAL(token + 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_door(tokens_rise_when_the_counter_is_lost_or_set_back),
        test_with_door(a_counter_that_is_ahead_of_the_clock_goes_on_exactly),
        test_with_door(without_time_the_counter_counts_and_is_kept),
        test_with_door(a_single_use_leaves_no_key_and_tokens_still_rise),
        test_with_door(a_single_use_keeps_a_counter_that_others_have_used),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
