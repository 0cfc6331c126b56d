#include "tests/support.h"

#include "clients/redis/call.h"

#include <curl/curl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>

process test_redis;
dlock_client *test_client;
operation test_op;

void reopen_client(dlock_client_options options)
{
    if (test_client != NULL)
        client_close(test_client);
    char error[MESSAGE_SIZE];
    options.redis = options.redis != NULL ? options.redis : test_redis.url;
    test_client = client_open(&options, error);
    assert_non_null(test_client);
}

void open_test_harness(void)
{
    static char node_program[PATH_MAX];
    if (node_program[0] != '\0')
        return;
    harness_open(1);
    curl_global_init(CURL_GLOBAL_DEFAULT);
    char self[PATH_MAX];
    assert_non_null(realpath("/proc/self/exe", self));
    while (strcmp(basename(dirname(self)), "tests") != 0)
        continue;
    snprintf(node_program, sizeof node_program, "%s/../reimbursed", self);
    process_set_node_program(node_program);
}

int redis_set_up(void **state)
{
    (void)state;
    open_test_harness();
    process_start_redis(&test_redis, ARGV(NULL));
    reopen_client((dlock_client_options){.timeout_ms = TIMEOUT_MS});
    test_op = (operation){0};
    return 0;
}

int redis_tear_down(void **state)
{
    (void)state;
    caller_close(&test_op);
    client_close(test_client);
    test_client = NULL;
    process_close(&test_redis);
    return 0;
}

const char *ask_redis(string_list command)
{
    static char text[STEP_TEXT_SIZE];
    operation op = {0};
    redis_command(test_client->redis, &op, command);
    call_describe_result(&op, text);
    caller_close(&op);
    return text;
}

void assert_contains(const char *text, const char *part)
{
    if (strstr(text, part) == NULL)
        fail_msg("\"%s\" is not in \"%s\"", part, text);
}

static void skipped(void **state)
{
    (void)state;
    skip();
}

int skip_tests(const char *reason)
{
    const struct CMUnitTest tests[] = {{.name = reason, .test_func = skipped}};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
