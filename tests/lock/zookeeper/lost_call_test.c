/* The C client never completes a call that it accepts just as its session ends (ZOOKEEPER-3868).
 * That gap is too narrow to aim at, so this file stands in front of the client and loses one. */
#include "lab/client/http.h"
#include "tests/chaos/proxy.h"
#include "tests/lock/zookeeper/support.h"

#include <dlfcn.h>

/* A timeout that outlasts every wait here, so that it cannot be what ends a call. */
enum { SESSION_MS = 2000, LONG_TIMEOUT_MS = 4 * TIMEOUT_MS };

static proxy *link_to_it;
static dlock_client *client;
static atomic_bool loses_next_delete;

typedef int delete_call(void *handle, const char *path, int version,
                        void (*completion)(int, const void *), const void *context);
delete_call zoo_adelete;

int zoo_adelete(void *handle, const char *path, int version, void (*completion)(int, const void *),
                const void *context)
{
    if (atomic_exchange(&loses_next_delete, false))
        return 0;
    delete_call *real;
    *(void **)&real = dlsym(RTLD_NEXT, "zoo_adelete");
    return real(handle, path, version, completion, context);
}

static void end_the_session(void)
{
    znode node;
    proxy_stall(link_to_it);
    assert_eventually(znodes_list(test_znodes, &node, 1) == 0);
    proxy_resume(link_to_it);
}

static void *release_it(void *argument)
{
    contender *holder = argument;
    holder->status = contender_release(holder);
    holder->answered = true;
    return NULL;
}

static void a_lost_call_ends_with_its_session(void **state)
{
    (void)state;
    static contender holder;
    holder = (contender){.client = client, .name = "lock:6602"};
    assert_eventually(contend(&holder) == DLOCK_OK);
    holder.answered = false;
    loses_next_delete = true;
    assert_true(thread_start(&holder.thread, release_it, &holder));
    assert_eventually(!loses_next_delete);

    end_the_session();
    assert_int_equal(contender_await(&holder), DLOCK_LOST);
}

/* The thread that deletes a node whose lease is over is also the one that opens sessions. */
static void a_lost_call_does_not_delay_the_next_session(void **state)
{
    (void)state;
    static contender holder, next;
    holder = (contender){.client = client, .name = "lock:6602", .options = {.lease_ms = 500}};
    loses_next_delete = true;
    assert_eventually(contend(&holder) == DLOCK_OK);
    assert_eventually(!loses_next_delete);

    end_the_session();
    next = (contender){.client = client, .name = "lock:6602"};
    contender_start(&next);
    if (contender_await(&next) != DLOCK_OK)
        assert_eventually(contend(&next) == DLOCK_OK);
    contender_release(&next);
    assert_int_equal(contender_release(&holder), DLOCK_LOST);
}

static int start_servers(void **state)
{
    zookeeper_set_up(state);
    link_to_it = proxy_open(test_zookeeper.port);
    client = zookeeper_client(FORMAT("127.0.0.1:%d", proxy_port(link_to_it)), SESSION_MS,
                              LONG_TIMEOUT_MS);
    return 0;
}

static int stop_servers(void **state)
{
    client_close(client);
    proxy_close(link_to_it);
    return zookeeper_tear_down(state);
}

int main(void)
{
    if (!can_test_zookeeper())
        return skip_zookeeper_tests();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lost_call_ends_with_its_session),
        cmocka_unit_test(a_lost_call_does_not_delay_the_next_session),
    };
    return cmocka_run_group_tests(tests, start_servers, stop_servers);
}
