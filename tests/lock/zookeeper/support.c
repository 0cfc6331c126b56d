#include "tests/lock/zookeeper/support.h"

process test_zookeeper;
znodes *test_znodes;

bool can_test_zookeeper(void)
{
    return ZNODES_ARE_BUILT && zookeeper_server_is_installed();
}

int skip_zookeeper_tests(void)
{
    return skip_tests("needs scripts/setup zookeeper");
}

int zookeeper_set_up(void **state)
{
    redis_set_up(state);
    zookeeper_server_start(&test_zookeeper);
    test_znodes = znodes_open(&test_zookeeper);
    return 0;
}

int zookeeper_tear_down(void **state)
{
    znodes_close(test_znodes);
    process_close(&test_zookeeper);
    return redis_tear_down(state);
}

dlock_client *zookeeper_client(const char *address, int64_t lease_ms, int64_t timeout_ms)
{
    char error[MESSAGE_SIZE];
    dlock_client_options options = {.redis = test_redis.url,
                                    .zookeeper = address,
                                    .lease_ms = lease_ms,
                                    .timeout_ms = timeout_ms};
    dlock_client *client;
    if (client_open(&options, &client, error) != DLOCK_OK)
        fail_msg("%s", error);
    return client;
}

dlock_status contend(contender *contender)
{
    contender->status =
        acquire_hold(contender->client, kind_find("zookeeper-fenced"), contender->name,
                     &contender->options, &contender->op, &contender->hold);
    contender->answered = true;
    return contender->status;
}

static void *contend_in_thread(void *contender)
{
    contend(contender);
    return NULL;
}

void contender_start(contender *contender)
{
    assert_true(thread_start(&contender->thread, contend_in_thread, contender));
}

dlock_status contender_await(contender *contender)
{
    assert_eventually(contender->answered);
    pthread_join(contender->thread, NULL);
    return contender->status;
}

dlock_status contender_release(contender *contender)
{
    return hold_release(contender->hold, &contender->op);
}
