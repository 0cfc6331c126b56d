/* A Redis user who lacks a command or a key. */
#include "lab/client/http.h"
#include "tests/lock/support.h"

#include <stdio.h>
#include <stdlib.h>

#define COUNTER "redisson_lock_token:{door}"

/* Runs the ACL SETUSER line of docs/library.md, and connects as that user. */
static void become_documented_user(void)
{
    FILE *page = fopen("docs/library.md", "re");
    assert_non_null(page);
    char line[1024];
    while (fgets(line, sizeof line, page) != NULL && strncmp(line, "ACL SETUSER", 11) != 0)
        continue;
    fclose(page);
    const char *words[64] = {0};
    char *rest = line;
    for (size_t i = 0; i + 1 < COUNT(words); i++)
        words[i] = strtok_r(rest, " \n", &rest);
    assert_string_equal(ask_redis(words), "OK");

    assert_int_equal(dlock_client_close(door_client), DLOCK_OK);
    dlock_client_options options = {.redis =
                                        FORMAT("redis://app:secret@127.0.0.1:%d", test_redis.port),
                                    .timeout_ms = TIMEOUT_MS,
                                    .lease_ms = ROOMY_MS};
    assert_int_equal(dlock_client_open(&options, &door_client), DLOCK_OK);
}

static void become_user_of_the_door(void)
{
    become_documented_user();
    ASK("ACL", "SETUSER", "app", "~door", ("~" COUNTER), "allchannels");
}

static void the_documented_user_is_refused_nothing(void **state)
{
    (void)state;
    become_documented_user();
    ASK("SCRIPT", "FLUSH");
    dlock_owner *owner;
    assert_int_equal(dlock_owner_open(door_client, &owner), DLOCK_OK);
    for (string_list kind = ARGV("fenced", "watchdog", "lua"); *kind != NULL; kind++) {
        dlock_options mine = {.kind = *kind, .owner = owner, .flags = DLOCK_SINGLE_USE};
        dlock_options waits = {.kind = *kind,
                               .wait_ms = strcmp(*kind, "lua") == 0 ? 1 : ROOMY_MS / 2};
        dlock_hold *hold, *second;
        assert_int_equal(dlock_hold_acquire(door_client, "app:1", &mine, &hold), DLOCK_OK);
        assert_int_equal(dlock_hold_acquire(door_client, "app:1", &mine, &hold), DLOCK_OK);
        assert_int_equal(dlock_hold_acquire(door_client, "app:1", &waits, &second), DLOCK_BUSY);
        assert_int_equal(dlock_hold_release(hold), DLOCK_OK);
        assert_int_equal(dlock_hold_release(hold), DLOCK_OK);
    }
    dlock_owner_close(owner);
    assert_string_equal(ASK("ACL", "LOG"), "");
    assert_string_equal(ASK("DBSIZE"), "0");
}

/* Takes, re-enters and releases the door. Returns the first status that is not DLOCK_OK. */
static dlock_status use_door(const char *kind)
{
    dlock_options options = {.kind = kind, .lease_ms = ENDLESS_MS};
    assert_int_equal(dlock_owner_open(door_client, &options.owner), DLOCK_OK);
    dlock_hold *hold, *again;
    dlock_status status = dlock_hold_acquire(door_client, "door", &options, &hold);
    assert_int_equal(door_key_exists(), status == DLOCK_OK);
    if (status == DLOCK_OK) {
        assert_in_range(strtol(ASK("PTTL", "door"), NULL, 10), 1, ENDLESS_MS);
        status = dlock_hold_acquire(door_client, "door", &options, &again);
        dlock_hold_release(again);
        dlock_status released = dlock_hold_release(hold);
        assert_int_equal(door_key_exists(), released != DLOCK_OK);
        status = status != DLOCK_OK ? status : released;
    }
    dlock_owner_close(options.owner);
    return status;
}

static void whichever_command_is_refused_the_status_is_true_and_names_it(void **state)
{
    (void)state;
    static const char *const NEEDS[][2] = {{"fenced", "EVALSHA PTTL INCR HSET PEXPIRE HEXISTS DEL"},
                                           {"watchdog", "EVALSHA PTTL HSET PEXPIRE HEXISTS DEL"},
                                           {"lua", "EVALSHA SET GET DEL"}};
    become_user_of_the_door();
    for (size_t i = 0; i < COUNT(NEEDS); i++) {
        for (string_list command = ARGV("EVALSHA", "PTTL", "HKEYS", "INCR", "TIME", "SET", "GET",
                                        "HSET", "PEXPIRE", "HEXISTS", "DEL", "PUBLISH");
             *command != NULL; command++) {
            ASK("ACL", "SETUSER", "app", FORMAT("-%s", *command));
            bool needed = strstr(FORMAT(" %s ", NEEDS[i][1]), FORMAT(" %s ", *command)) != NULL;
            assert_int_equal(use_door(NEEDS[i][0]), needed ? DLOCK_UNAVAILABLE : DLOCK_OK);
            if (needed && strcasestr(dlock_error_message(), *command) == NULL)
                fail_msg("%s is not named in: %s", *command, dlock_error_message());
            ASK("ACL", "SETUSER", "app", FORMAT("+%s", *command));
            ASK("DEL", "door");
        }
    }
}

static void a_refused_key_is_named_at_once(void **state)
{
    (void)state;
    become_documented_user();
    ASK("ACL", "SETUSER", "app", "resetkeys", "~app:*");
    dlock_hold *hold;
    dlock_options options = {.wait_ms = DLOCK_FOREVER};
    assert_fails(dlock_hold_acquire(door_client, "app:1", &options, &hold), DLOCK_UNAVAILABLE,
                 "redisson_lock_token:{app:1}");
    assert_fails(door_try((dlock_options){.kind = "lua"}), DLOCK_UNAVAILABLE, "door");
}

static void a_waiter_gets_a_lock_whose_release_was_not_published(void **state)
{
    (void)state;
    ASK("ACL", "SETUSER", "default", "-publish");
    dlock_hold *hold = door_hold((dlock_options){0});
    door_waiter waiter;
    door_waiter_start(&waiter);
    assert_eventually(door_has_subscriber() && redis_calls_of("hkeys") >= 2);
    assert_int_equal(dlock_hold_release(hold), DLOCK_OK);
    door_waiter_finish(&waiter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_door(the_documented_user_is_refused_nothing),
        test_with_door(whichever_command_is_refused_the_status_is_true_and_names_it),
        test_with_door(a_refused_key_is_named_at_once),
        test_with_door(a_waiter_gets_a_lock_whose_release_was_not_published),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
