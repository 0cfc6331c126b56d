#include "common/wait_queue.h"
#include "tests/support.h"

static void the_front_passes_on_in_order_and_is_woken(void **state)
{
    (void)state;
    wait_queues table;
    wait_queues_init(&table);
    event wakeups[4] = {0};
    waiter waiters[4] = {0};
    for (size_t i = 0; i < COUNT(waiters); i++) {
        waiters[i].wakeup = &wakeups[i];
        assert_true(wait_queue_join(&table, "a", SIZE_MAX, &waiters[i]));
        assert_int_equal(wait_queue_is_first(&waiters[i]), i == 0);
    }
    wait_queue_leave(&waiters[1]);
    assert_false(event_wait(&wakeups[2], 0));
    wait_queue_leave(&waiters[0]);
    assert_true(wait_queue_is_first(&waiters[2]));
    assert_true(event_wait(&wakeups[2], 0));
    assert_false(event_wait(&wakeups[3], 0));

    for (size_t i = 0; i < COUNT(waiters); i++)
        wait_queue_leave(&waiters[i]);
    assert_null(table.queues);
    wait_queues_close(&table);
}

static void each_name_has_its_own_queue_and_limit(void **state)
{
    (void)state;
    wait_queues table;
    wait_queues_init(&table);
    waiter first = {0};
    waiter second = {0};
    assert_true(wait_queue_join(&table, "a", 1, &first));
    assert_false(wait_queue_join(&table, "a", 1, &second));
    assert_true(wait_queue_join(&table, "b", 1, &second));
    assert_true(wait_queue_is_first(&second));
    wait_queue_leave(&first);
    wait_queue_leave(&second);
    assert_null(table.queues);
    wait_queues_close(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_front_passes_on_in_order_and_is_woken),
        cmocka_unit_test(each_name_has_its_own_queue_and_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
