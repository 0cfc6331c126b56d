/* Several names at once. every_kind_test.c has what each kind must do; these use Redis. */
#include "tests/lock/support.h"

#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROCESSES = 3, THREADS = 2, TRANSFERS = 60, ACCOUNTS = 4, FIRST_BALANCE = 1000 };

static const char *const BALANCES[ACCOUNTS] = {"A", "B", "C", "D"};
static const char *const LOCKS[ACCOUNTS] = {"lock:A", "lock:B", "lock:C", "lock:D"};

typedef struct {
    int from, to, amount;
} transfer;

static transfer draw_transfer(unsigned *seed)
{
    int from = rand_r(seed) % ACCOUNTS, step = 1 + rand_r(seed) % (ACCOUNTS - 1);
    return (transfer){from, (from + step) % ACCOUNTS, 1 + rand_r(seed) % 50};
}

/* It reads and writes in two commands, so only the lock keeps the sum right. */
static void add_to_balance(int account, long amount)
{
    char text[STEP_TEXT_SIZE];
    const char *name = BALANCES[account];
    long balance = strtol(ask_client(test_redis_client(), ARGV("GET", name), text), NULL, 10);
    ask_client(test_redis_client(), ARGV("SET", name, DECIMAL(balance + amount)), text);
}

static void *make_transfers(void *seed)
{
    for (int i = 0; i < TRANSFERS; i++) {
        transfer next = draw_transfer(seed);
        dlock_hold *hold;
        if (dlock_hold_acquire_all(door_client, ARGV(LOCKS[next.from], LOCKS[next.to]), 2,
                                   &(dlock_options){.wait_ms = TIMEOUT_MS}, &hold) != DLOCK_OK)
            exit(1);
        add_to_balance(next.from, -next.amount);
        add_to_balance(next.to, next.amount);
        if (dlock_hold_release(hold) != DLOCK_OK)
            exit(1);
    }
    return NULL;
}

/* What this program does when the test starts it again, with a URL and a process's number. */
static int run_as_worker(const char *url, unsigned number)
{
    dlock_client_options options = {.redis = url, .timeout_ms = TIMEOUT_MS};
    reopen_client(options);
    assert_int_equal(dlock_client_open(&options, &door_client), DLOCK_OK);
    pthread_t threads[THREADS];
    unsigned seeds[THREADS];
    for (unsigned i = 0; i < THREADS; i++) {
        seeds[i] = number * THREADS + i;
        assert_true(thread_start(&threads[i], make_transfers, &seeds[i]));
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    client_close(test_client);
    return dlock_client_close(door_client);
}

static void random_transfers_across_processes_neither_deadlock_nor_lose_money(void **state)
{
    (void)state;
    long expected[ACCOUNTS];
    for (int i = 0; i < ACCOUNTS; i++)
        ASK("SET", BALANCES[i], DECIMAL(expected[i] = FIRST_BALANCE));
    for (unsigned first_seed = 0; first_seed < PROCESSES * THREADS; first_seed++) {
        unsigned seed = first_seed;
        for (int i = 0; i < TRANSFERS; i++) {
            transfer next = draw_transfer(&seed);
            expected[next.from] -= next.amount;
            expected[next.to] += next.amount;
        }
    }

    pid_t workers[PROCESSES];
    for (int i = 0; i < PROCESSES; i++) {
        assert_int_equal(posix_spawn(&workers[i], "/proc/self/exe", NULL, NULL,
                                     (char **)ARGV("worker", test_redis.url, DECIMAL(i)), environ),
                         0);
    }
    for (int i = 0, status; i < PROCESSES; i++) {
        assert_int_equal(waitpid(workers[i], &status, 0), workers[i]);
        assert_int_equal(status, 0);
    }
    for (int i = 0; i < ACCOUNTS; i++)
        assert_string_equal(ASK("GET", BALANCES[i]), DECIMAL(expected[i]));
}

static void *take_both(void *status)
{
    dlock_hold *hold;
    dlock_status *result = status;
    *result = dlock_hold_acquire_all(door_client, ARGV("a", "door"), 2,
                                     &(dlock_options){.wait_ms = DLOCK_FOREVER}, &hold);
    dlock_hold_release(hold);
    return NULL;
}

static void a_group_gives_way_to_a_program_that_locks_in_another_order(void **state)
{
    (void)state;
    dlock_hold *door = door_hold((dlock_options){0}), *second;
    dlock_status status;
    pthread_t thread;
    assert_true(thread_start(&thread, take_both, &status));
    assert_eventually(strcmp(ASK("EXISTS", "a"), "1") == 0);
    assert_int_equal(
        dlock_hold_acquire(door_client, "a", &(dlock_options){.wait_ms = TIMEOUT_MS}, &second),
        DLOCK_OK);
    assert_int_equal(dlock_hold_release(second), DLOCK_OK);
    assert_int_equal(dlock_hold_release(door), DLOCK_OK);
    pthread_join(thread, NULL);
    assert_int_equal(status, DLOCK_OK);
}

static void a_mistake_takes_no_name(void **state)
{
    (void)state;
    dlock_hold *hold;
    const char *names[] = {"a", ""};
    assert_fails(dlock_hold_acquire_all(door_client, names, 0, NULL, &hold), DLOCK_INVALID,
                 "count: give 1 to 256 names");
    assert_fails(dlock_hold_acquire_all(door_client, names, DLOCK_MAX_NAMES + 1, NULL, &hold),
                 DLOCK_INVALID, "count");
    assert_fails(dlock_hold_acquire_all(door_client, NULL, 2, NULL, &hold), DLOCK_INVALID, "names");
    assert_fails(dlock_hold_acquire_all(door_client, names, 2, NULL, &hold), DLOCK_INVALID, "name");
    assert_string_equal(ASK("DBSIZE"), "0");

    dlock_options options = {0};
    assert_int_equal(dlock_owner_open(door_client, &options.owner), DLOCK_OK);
    dlock_hold *door = door_hold(options);
    assert_fails(dlock_hold_acquire_all(door_client, ARGV("a", "door"), 2, &options, &hold),
                 DLOCK_INVALID, "it holds door already");
    assert_string_equal(ASK("EXISTS", "a"), "0");
    assert_int_equal(dlock_hold_release(door), DLOCK_OK);
    assert_int_equal(dlock_owner_close(options.owner), DLOCK_OK);
}

static void an_owner_may_enter_one_name_of_its_group_again(void **state)
{
    (void)state;
    dlock_options options = {0};
    assert_int_equal(dlock_owner_open(door_client, &options.owner), DLOCK_OK);
    dlock_hold *group;
    assert_int_equal(dlock_hold_acquire_all(door_client, ARGV("a", "door"), 2, &options, &group),
                     DLOCK_OK);
    dlock_hold *door = door_hold(options);
    assert_int_equal(dlock_hold_token(door), dlock_hold_token_of(group, "door"));
    assert_int_equal(dlock_hold_release(group), DLOCK_OK);
    assert_string_equal(ASK("EXISTS", "a", "door"), "1");
    assert_int_equal(dlock_hold_release(door), DLOCK_OK);
    assert_false(door_key_exists());
    assert_int_equal(dlock_owner_close(options.owner), DLOCK_OK);
}

static void one_hold_may_choose_the_length_of_its_renewed_lease(void **state)
{
    (void)state;
    dlock_hold *hold = door_hold((dlock_options){.lease_ms = ROOMY_MS, .flags = DLOCK_RENEWED});
    assert_eventually(redis_calls_of("pexpire") > 5);
    assert_in_range(strtol(ASK("PTTL", "door"), NULL, 10), 1, ROOMY_MS);
    assert_int_equal(dlock_hold_release(hold), DLOCK_OK);

    door_connect((dlock_client_options){.no_renewal = true});
    assert_fails(door_try((dlock_options){.flags = DLOCK_RENEWED}), DLOCK_INVALID, "no_renewal");
}

int main(int argc, char **argv)
{
    if (argc == 3)
        return run_as_worker(argv[1], (unsigned)strtoul(argv[2], NULL, 10));
    const struct CMUnitTest tests[] = {
        test_with_redis(random_transfers_across_processes_neither_deadlock_nor_lose_money),
        test_with_door(a_group_gives_way_to_a_program_that_locks_in_another_order),
        test_with_door(a_mistake_takes_no_name),
        test_with_door(an_owner_may_enter_one_name_of_its_group_again),
        test_with_door(one_hold_may_choose_the_length_of_its_renewed_lease),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
