#include "common/scheduler.h"
#include "tests/lock/support.h"

#include <stdlib.h>

enum { TIMERS = 10000, BLOCKED_TIMERS = MAX_POOL_THREADS + 50 };

static timer timers[TIMERS];
static atomic_int begun, others_run;
static atomic_bool may_end;

static void the_heap_gives_the_earliest_first_after_any_removals(void **state)
{
    (void)state;
    unsigned seed = 1;
    timer *heap = NULL;
    int count = 0;
    for (int step = 0; step < 20 * TIMERS; step++) {
        timer *chosen = step % 7 == 0 && heap != NULL ? heap : &timers[rand_r(&seed) % TIMERS];
        if (chosen->queued) {
            timer_heap_remove(&heap, chosen);
        } else {
            chosen->due_ms = rand_r(&seed) % TIMERS;
            timer_heap_add(&heap, chosen);
        }
        chosen->queued = !chosen->queued;
        count += chosen->queued ? 1 : -1;
    }
    for (int64_t latest_ms = 0; heap != NULL; count--) {
        assert_true(heap->queued && heap->due_ms >= latest_ms);
        latest_ms = heap->due_ms;
        heap->queued = false;
        timer_heap_remove(&heap, heap);
    }
    assert_int_equal(count, 0);
}

static const void *context_as_key(void *context)
{
    return context;
}

static int64_t block(void *context)
{
    (void)context;
    begun++;
    while (!may_end)
        clock_sleep_ms(20);
    return clock_ms() + ENDLESS_MS;
}

static int64_t count_run(void *count)
{
    ++*(atomic_int *)count;
    return NEVER;
}

static void a_full_pool_delays_no_other_and_loses_no_timer(void **state)
{
    (void)state;
    scheduler scheduler;
    scheduler_init(&scheduler);
    for (int i = 0; i < BLOCKED_TIMERS; i++) {
        timers[i] = (timer){.run = block, .pool_key = context_as_key};
        assert_true(scheduler_add(&scheduler, &timers[i], i));
    }
    timer other = {.run = count_run, .context = &others_run, .pool_key = context_as_key};
    scheduler_add(&scheduler, &other, clock_ms());
    assert_eventually(others_run == 1 && begun >= MAX_POOL_THREADS);
    assert_int_equal(begun, MAX_POOL_THREADS);

    scheduler_cancel(&scheduler, &timers[BLOCKED_TIMERS - 1]); /* It waits for a thread. */
    may_end = true;
    scheduler_cancel(&scheduler, &timers[0]); /* It is running. */
    int left = 0;
    for (const timer *each = scheduler_close(&scheduler); each != NULL; each = each->next)
        left++;
    assert_int_equal(left, BLOCKED_TIMERS - 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_heap_gives_the_earliest_first_after_any_removals),
        cmocka_unit_test(a_full_pool_delays_no_other_and_loses_no_timer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
