/* One client with locks in ZooKeeper and in Redis. */
#include "tests/lock/support.h"
#include "tests/lock/zookeeper/support.h"

static void a_stalled_zookeeper_costs_a_redis_lock_nothing(void **state)
{
    (void)state;
    dlock_client *client = zookeeper_client(test_zookeeper.url, TIMEOUT_MS, TIMEOUT_MS);
    contender stalled = {.client = client, .name = "door", .options = {.wait_ms = TIMEOUT_MS}};
    assert_int_equal(contend(&stalled), DLOCK_OK);
    client->lease_ms = ROOMY_MS;
    dlock_hold *healthy = NULL;
    assert_int_equal(acquire_hold(client, kind_find("watchdog"), "gate", &(dlock_options){0},
                                  &test_op, &healthy),
                     DLOCK_OK);

    process_freeze(&test_zookeeper);
    scheduler_run_now(&client->renewer, &stalled.hold->tracker->renewal);
    assert_eventually(client->meter.renewals >= 2 || lease_left_ms(&healthy->tracker->lease) == 0);
    dlock_status status = hold_release(healthy, &test_op);
    process_thaw(&test_zookeeper);
    contender_release(&stalled);
    client_close(client);
    assert_int_equal(status, DLOCK_OK);
}

int main(void)
{
    if (!can_test_zookeeper())
        return skip_zookeeper_tests();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stalled_zookeeper_costs_a_redis_lock_nothing),
    };
    return cmocka_run_group_tests(tests, zookeeper_set_up, zookeeper_tear_down);
}
