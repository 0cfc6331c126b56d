/* The end of a folder's sequence. The server starts from a snapshot in which the folder has had
 * nearly 2^31 nodes. */
#include "lab/client/http.h"
#include "tests/lock/zookeeper/support.h"

#include <stdio.h>

enum { ADLER_MODULUS = 65521, OPEN_ACL = -1, CONTENDERS = 4, SESSION_MS = 60000 };

typedef struct {
    FILE *file;
    int64_t sum, sum_of_sums; /* The two halves of an Adler-32 checksum. */
} snapshot;

static void put_number(snapshot *snapshot, int bytes, int64_t number)
{
    while (bytes-- > 0) {
        int byte = (int)((uint64_t)number >> 8 * bytes & 0xFF);
        fputc(byte, snapshot->file);
        snapshot->sum = (snapshot->sum + byte) % ADLER_MODULUS;
        snapshot->sum_of_sums = (snapshot->sum_of_sums + snapshot->sum) % ADLER_MODULUS;
    }
}

static void put_text(snapshot *snapshot, const char *text)
{
    put_number(snapshot, 4, (int64_t)strlen(text));
    while (*text != '\0')
        put_number(snapshot, 1, *text++);
}

static void put_folder(snapshot *snapshot, const char *path, int64_t next_sequence)
{
    put_text(snapshot, path);
    put_text(snapshot, ""); /* Its data. */
    put_number(snapshot, 8, OPEN_ACL);
    for (int i = 0; i < 4; i++)
        put_number(snapshot, 8, 0); /* When it was created and changed. */
    put_number(snapshot, 4, 0);     /* The version of its data. */
    put_number(snapshot, 4, next_sequence);
    put_number(snapshot, 4, 0); /* The version of its ACL. */
    put_number(snapshot, 8, 0); /* Its session. */
    put_number(snapshot, 8, 0); /* When its children changed. */
}

static void write_snapshot(void)
{
    snapshot snapshot = {fopen(FORMAT("%s/version-2/snapshot.0", test_zookeeper.folder), "we"), 1,
                         0};
    assert_non_null(snapshot.file);
    put_number(&snapshot, 4, 0x5A4B534E); /* "ZKSN" */
    put_number(&snapshot, 4, 2);          /* The format. */
    put_number(&snapshot, 8, -1);         /* The database's id. */
    put_number(&snapshot, 8, 0);          /* No sessions, and no ACLs. */
    for (string_list path = ARGV("", "/zookeeper", "/locks"); *path != NULL; path++)
        put_folder(&snapshot, *path, 0);
    put_folder(&snapshot, "/locks/old", INT32_MAX - 1);
    put_text(&snapshot, "/");
    put_number(&snapshot, 8, snapshot.sum_of_sums << 16 | snapshot.sum);
    put_text(&snapshot, "/");
    fclose(snapshot.file);
}

static int set_up(void **state)
{
    redis_set_up(state);
    zookeeper_server_start(&test_zookeeper);
    process_kill(&test_zookeeper);
    write_snapshot();
    process_restart(&test_zookeeper);
    test_znodes = znodes_open(&test_zookeeper);
    return 0;
}

/* Waits for one of them to be granted the lock. */
static contender *next_holder(contender *waiters)
{
    int i = 0;
    assert_eventually(waiters[i = (i + 1) % CONTENDERS].answered);
    assert_int_equal(contender_await(&waiters[i]), DLOCK_OK);
    waiters[i].answered = false;
    return &waiters[i];
}

static void the_queue_empties_and_starts_again(void **state)
{
    (void)state;
    dlock_client *client = zookeeper_client(test_zookeeper.url, SESSION_MS, TIMEOUT_MS);
    contender last = {.client = client, .name = "lock:old"}, waiters[CONTENDERS];
    assert_int_equal(contend(&last), DLOCK_OK);
    znode nodes[CONTENDERS];
    assert_int_equal(znodes_list(test_znodes, nodes, CONTENDERS), 1);
    assert_contains(nodes[0].path, "lock-2147483646");
    assert_int_equal(contend(&(contender){.client = client, .name = "lock:old"}), DLOCK_BUSY);
    assert_int_equal(znodes_list(test_znodes, nodes, CONTENDERS), 1);

    for (int i = 0; i < CONTENDERS; i++) {
        waiters[i] =
            (contender){.client = client, .name = "lock:old", .options = {.wait_ms = TIMEOUT_MS}};
        contender_start(&waiters[i]);
    }
    contender *holder = &last;
    for (int i = 0; i < CONTENDERS; i++) {
        int64_t token = holder->hold->token;
        assert_int_equal(contender_release(holder), DLOCK_OK);
        holder = next_holder(waiters);
        assert_true(holder->hold->token > token);
        assert_int_equal(contend(&(contender){.client = client, .name = "lock:old"}), DLOCK_BUSY);
    }
    assert_int_equal(contender_release(holder), DLOCK_OK);
    client_close(client);
}

/* Also what a claim on an account with no budget leaves: nothing. */
static void the_folder_of_an_unused_lock_goes(void **state)
{
    (void)state;
    dlock_client *client = zookeeper_client(test_zookeeper.url, SESSION_MS, TIMEOUT_MS);
    contender once = {.client = client, .name = "lock:once"};
    assert_int_equal(contend(&once), DLOCK_OK);
    assert_int_equal(contender_release(&once), DLOCK_OK);
    assert_eventually(!znodes_has(test_znodes, "/locks/once"));
    client_close(client);
}

int main(void)
{
    if (!can_test_zookeeper())
        return skip_zookeeper_tests();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_queue_empties_and_starts_again),
        cmocka_unit_test(the_folder_of_an_unused_lock_goes),
    };
    return cmocka_run_group_tests(tests, set_up, zookeeper_tear_down);
}
