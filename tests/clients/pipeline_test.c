#include "tests/support.h"

enum { THREADS = 32, ROUNDS = 100 };

typedef struct {
    pthread_t thread;
    int64_t key, right_replies;
} worker;

/* Single commands, transactions and errors, so that a reply out of place would show. */
static void *count_up(void *argument)
{
    worker *worker = argument;
    redis_client *redis = test_redis_client();
    operation op = {0};
    string_list add = ARGV("INCRBY", DECIMAL(worker->key), DECIMAL(worker->key));
    for (int64_t count = 0; count < (int64_t)ROUNDS * 3; count += 3) {
        redis_result one = redis_command(redis, &op, add);
        redis_result two =
            redis_send(redis, &op, &(redis_call){.transaction = (string_list[]){add, add, NULL}});
        redis_result refused = redis_command(redis, &op, ARGV("LLEN", add[1]));
        worker->right_replies += one.reply != NULL &&
                                 one.reply->integer == (count + 1) * worker->key &&
                                 two.reply != NULL && two.reply->elements == 2 &&
                                 two.reply->element[1]->integer == (count + 3) * worker->key &&
                                 refused.error == REDIS_WRONGTYPE;
        redis_result_free(&one);
        redis_result_free(&two);
    }
    return NULL;
}

static void many_threads_share_a_connection_and_each_gets_its_own_replies(void **state)
{
    (void)state;
    worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker){.key = 1000 + i};
        assert_true(thread_start(&workers[i].thread, count_up, &workers[i]));
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(workers[i].right_replies, ROUNDS);
    assert_contains(ASK("INFO", "clients"), "connected_clients:1\r");
}

static void a_dead_server_means_not_sent_and_a_restart_goes_unseen(void **state)
{
    (void)state;
    assert_string_equal(ASK("PING"), "PONG");
    process_restart(&test_redis);
    assert_string_equal(ASK("PING"), "PONG");
    process_kill(&test_redis);
    assert_false(redis_run(test_redis_client(), &test_op, ARGV("INCR", "n")));
    assert_int_equal(test_op.failure, FAILURE_NOT_SENT);
}

static void a_timeout_means_unknown_and_its_late_reply_goes_to_nobody(void **state)
{
    (void)state;
    assert_string_equal(ASK("PING"), "PONG");
    process_freeze(&test_redis);
    test_op.timeout_ms = 20;
    assert_false(redis_run(test_redis_client(), &test_op, ARGV("INCR", "n")));
    assert_int_equal(test_op.failure, FAILURE_UNKNOWN);
    process_thaw(&test_redis);
    assert_string_equal(ASK("ECHO", "mine"), "mine");
    assert_eventually(strcmp(ASK("GET", "n"), "1") == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_redis(many_threads_share_a_connection_and_each_gets_its_own_replies),
        test_with_redis(a_dead_server_means_not_sent_and_a_restart_goes_unseen),
        test_with_redis(a_timeout_means_unknown_and_its_late_reply_goes_to_nobody),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
