/* A user's program from the time of release cc9c0fb. library.bats compiles it against that
 * release's dlock.h. It calls every function and sets every field, so a changed signature, status
 * value or struct layout makes a check fail.
 *
 * usage: released_program REDIS_URL REDLOCK_URLS */
#include <dlock.h>

#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, #condition, __LINE__)

static void check(bool holds, const char *condition, int line)
{
    if (holds)
        return;
    fprintf(stderr, "line %d: %s\nlast error: %s\n", line, condition, dlock_error_message());
    exit(1);
}

static dlock_client *open_client(dlock_client_options options)
{
    dlock_client *client;
    CHECK(dlock_client_open(&options, &client) == DLOCK_OK);
    return client;
}

static dlock_hold *acquire(dlock_client *client, const char *name, dlock_options options)
{
    dlock_hold *hold;
    CHECK(dlock_hold_acquire(client, name, &options, &hold) == DLOCK_OK);
    return hold;
}

static void check_each_kind_excludes(dlock_client *client)
{
    const char *const kinds[] = {"fenced", "watchdog", "lua", "redlock"};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        dlock_options options = {.kind = kinds[i], .wait_ms = DLOCK_FOREVER};
        dlock_hold *hold = acquire(client, kinds[i], options), *second;
        CHECK(dlock_hold_check(hold) == DLOCK_OK);
        CHECK(dlock_hold_remaining_ms(hold) > 60000); /* The client's lease, not the kind's. */
        CHECK((dlock_hold_token(hold) > 0) == (strcmp(kinds[i], "fenced") == 0));
        options.wait_ms = 1;
        CHECK(dlock_hold_acquire(client, kinds[i], &options, &second) == DLOCK_BUSY);
        CHECK(second == NULL);
        CHECK(dlock_hold_release(hold) == DLOCK_OK);
    }
}

static void check_reentry(dlock_client *client)
{
    dlock_owner *owner;
    CHECK(dlock_owner_open(client, &owner) == DLOCK_OK);
    dlock_options options = {.owner = owner, .lease_ms = 50000};
    dlock_hold *hold = acquire(client, "fenced", options);
    CHECK(dlock_hold_token(hold) > 1);
    CHECK(dlock_hold_remaining_ms(hold) <= 50000);
    CHECK(acquire(client, "fenced", options) == hold);
    CHECK(dlock_owner_close(owner) == DLOCK_INVALID);
    CHECK(dlock_client_close(client) == DLOCK_INVALID);
    CHECK(dlock_hold_release(hold) == DLOCK_OK);
    CHECK(dlock_hold_release(hold) == DLOCK_OK);
    CHECK(dlock_owner_close(owner) == DLOCK_OK);
}

static void post_semaphore(dlock_hold *hold, void *semaphore)
{
    CHECK(dlock_hold_check(hold) == DLOCK_LOST);
    sem_post(semaphore);
}

static void check_hold_is_lost(dlock_client *client, const char *name, int64_t longest_hold_ms)
{
    sem_t lost;
    sem_init(&lost, 0, 0);
    dlock_options options = {
        .on_lost = post_semaphore, .context = &lost, .longest_hold_ms = longest_hold_ms};
    dlock_hold *hold = acquire(client, name, options);
    sem_wait(&lost);
    CHECK(dlock_hold_remaining_ms(hold) == 0);
    CHECK(dlock_hold_release(hold) == DLOCK_LOST);
    sem_destroy(&lost);
}

/* The test's Redis has no replica, so no lock is ever confirmed. */
static void check_min_replicas(const char *redis)
{
    dlock_client *client =
        open_client((dlock_client_options){.redis = redis, .min_replicas = 1, .timeout_ms = 200});
    dlock_hold *hold;
    CHECK(dlock_hold_acquire(client, "unconfirmed", NULL, &hold) == DLOCK_UNAVAILABLE);
    CHECK(dlock_client_close(client) == DLOCK_OK);
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    CHECK(strlen(dlock_version()) > 0);

    dlock_client *client = open_client(
        (dlock_client_options){.redis = argv[1], .redlock = argv[2], .lease_ms = 600000});
    check_each_kind_excludes(client);
    check_reentry(client);
    check_hold_is_lost(client, "held too long", 500);
    CHECK(dlock_client_close(client) == DLOCK_OK);

    client =
        open_client((dlock_client_options){.redis = argv[1], .no_renewal = true, .lease_ms = 500});
    check_hold_is_lost(client, "not renewed", 0);
    CHECK(dlock_client_close(client) == DLOCK_OK);

    check_min_replicas(argv[1]);

    CHECK(dlock_client_open(&(dlock_client_options){.zookeeper = "?:?"}, &client) == DLOCK_INVALID);
    CHECK(strcasestr(dlock_error_message(), "zookeeper") != NULL);
    return 0;
}
