#include "tests/lock/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

proxy *door_proxy;
dlock_client *door_client;

void door_connect(dlock_client_options options)
{
    assert_int_equal(dlock_client_close(door_client), DLOCK_OK);
    char url[PROCESS_URL_SIZE];
    snprintf(url, sizeof url, "redis://127.0.0.1:%d", proxy_port(door_proxy));
    options.redis = url;
    if (options.timeout_ms == 0)
        options.timeout_ms = TIMEOUT_MS;
    assert_int_equal(dlock_client_open(&options, &door_client), DLOCK_OK);
}

int door_set_up(void **state)
{
    redis_set_up(state);
    /* Otherwise a fault could strike a call that Redis only answers with NOSCRIPT. */
    ASK("SCRIPT", "LOAD", script_hash_acquire.source);
    ASK("SCRIPT", "LOAD", script_hash_renew.source);
    ASK("SCRIPT", "LOAD", script_hash_set_depth.source);
    ASK("SCRIPT", "LOAD", script_hash_release.source);
    door_proxy = proxy_open(test_redis.port);
    door_connect((dlock_client_options){.lease_ms = ENDLESS_MS});
    return 0;
}

int door_tear_down(void **state)
{
    dlock_status closed = dlock_client_close(door_client);
    door_client = NULL;
    proxy_close(door_proxy);
    redis_tear_down(state);
    return closed == DLOCK_OK ? 0 : -1;
}

dlock_hold *door_hold(dlock_options options)
{
    dlock_hold *hold = NULL;
    if (dlock_hold_acquire(door_client, "door", &options, &hold) != DLOCK_OK)
        fail_msg("no hold: %s", dlock_error_message());
    return hold;
}

dlock_status door_try(dlock_options options)
{
    dlock_hold *hold = NULL;
    dlock_status status = dlock_hold_acquire(door_client, "door", &options, &hold);
    return status == DLOCK_OK ? dlock_hold_release(hold) : status;
}

bool door_key_exists(void)
{
    return strcmp(ASK("EXISTS", "door"), "1") == 0;
}

long redis_calls_of(const char *command)
{
    char label[64];
    snprintf(label, sizeof label, "cmdstat_%s:calls=", command);
    redis_result stats = redis_command(test_redis_client(), &test_op, ARGV("INFO", "commandstats"));
    assert_non_null(stats.reply);
    const char *line = strstr(stats.reply->str, label);
    long calls = line != NULL ? strtol(line + strlen(label), NULL, 10) : 0;
    redis_result_free(&stats);
    return calls;
}

void count_loss(dlock_hold *hold, void *count)
{
    (void)hold;
    ++*(atomic_int *)count;
}

static void *wait_for_door(void *argument)
{
    door_waiter *waiter = argument;
    waiter->thread_id = gettid();
    waiter->status = door_try((dlock_options){.wait_ms = DLOCK_FOREVER});
    waiter->done = true;
    return NULL;
}

void door_waiter_start(door_waiter *waiter)
{
    *waiter = (door_waiter){0};
    assert_true(thread_start(&waiter->thread, wait_for_door, waiter));
}

void door_waiter_finish(door_waiter *waiter)
{
    assert_eventually(waiter->done);
    pthread_join(waiter->thread, NULL);
    assert_int_equal(waiter->status, DLOCK_OK);
}

bool door_has_subscriber(void)
{
    return strcmp(ASK("PUBSUB", "CHANNELS"), "redisson_lock__channel:{door}") == 0;
}
