/* The ZooKeeper lock when replies, sessions and the server go missing. */
#include "lab/client/http.h"
#include "tests/chaos/proxy.h"
#include "tests/lock/zookeeper/support.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* A session that outlasts every wait here, so that its end cannot be what removes a node. */
enum { LONG_SESSION_MS = 120000, SHORT_SESSION_MS = 1000, SHORT_TIMEOUT_MS = 500, MAX_NODES = 8 };

static const char NAME[] = "lock:6602";

static proxy *link_to_it;
static znode nodes[MAX_NODES];
static dlock_client *direct, *proxied;

static size_t count_nodes(void)
{
    return znodes_list(test_znodes, nodes, MAX_NODES);
}

static bool can_lock(dlock_client *client)
{
    contender holder = {.client = client, .name = "lock:other"};
    return contend(&holder) == DLOCK_OK && contender_release(&holder) == DLOCK_OK;
}

static void open_proxied(int64_t session_ms, int64_t timeout_ms)
{
    proxied =
        zookeeper_client(FORMAT("127.0.0.1:%d", proxy_port(link_to_it)), session_ms, timeout_ms);
    assert_eventually(can_lock(proxied) && count_nodes() == 0);
}

/* Only a create and a delete name the hold's own node. */
static void strike_own_node(proxy_action action)
{
    proxy_arm(link_to_it, (proxy_fault){.action = action, .containing = "/locks/6602/_c_"});
}

static void a_create_whose_reply_is_lost_finds_its_node(void **state)
{
    (void)state;
    open_proxied(LONG_SESSION_MS, TIMEOUT_MS);
    contender holder = {.client = direct, .name = NAME};
    assert_int_equal(contend(&holder), DLOCK_OK); /* So the folder exists, and the create works. */

    static contender waiter;
    waiter = (contender){.client = proxied, .name = NAME, .options = {.wait_ms = DLOCK_FOREVER}};
    strike_own_node(PROXY_DROP_REPLY);
    contender_start(&waiter);
    assert_eventually(proxy_has_struck(link_to_it));
    assert_int_equal(count_nodes(), 2);
    int64_t czxid = nodes[1].czxid;

    contender_release(&holder);
    assert_int_equal(contender_await(&waiter), DLOCK_OK);
    assert_int_equal(waiter.hold->token, czxid);
    assert_int_equal(count_nodes(), 1);
    assert_int_equal(contender_release(&waiter), DLOCK_OK);
    assert_int_equal(count_nodes(), 0);
}

static void a_create_that_never_arrived_is_sent_again(void **state)
{
    (void)state;
    open_proxied(LONG_SESSION_MS, TIMEOUT_MS);
    static contender holder;
    holder = (contender){.client = proxied, .name = NAME};
    strike_own_node(PROXY_SWALLOW_REQUEST);
    contender_start(&holder);
    assert_eventually(proxy_has_struck(link_to_it));
    proxy_cut(link_to_it);
    assert_int_equal(contender_await(&holder), DLOCK_OK);
    assert_int_equal(count_nodes(), 1);
    contender_release(&holder);
}

static void a_create_that_times_out_leaves_no_orphan(void **state)
{
    (void)state;
    open_proxied(LONG_SESSION_MS, SHORT_TIMEOUT_MS);
    contender holder = {.client = direct, .name = NAME};
    assert_int_equal(contend(&holder), DLOCK_OK);

    strike_own_node(PROXY_SWALLOW_REPLY);
    assert_int_equal(contend(&(contender){.client = proxied, .name = NAME}), DLOCK_UNAVAILABLE);
    assert_eventually(count_nodes() == 2);
    proxy_cut(link_to_it);
    assert_eventually(count_nodes() == 1);
    assert_int_equal(contender_release(&holder), DLOCK_OK);
}

static void a_delete_whose_reply_is_lost_is_no_error(void **state)
{
    (void)state;
    open_proxied(LONG_SESSION_MS, TIMEOUT_MS);
    contender holder = {.client = proxied, .name = NAME};
    assert_int_equal(contend(&holder), DLOCK_OK);
    strike_own_node(PROXY_DROP_REPLY);
    assert_int_equal(contender_release(&holder), DLOCK_OK);
    assert_true(proxy_has_struck(link_to_it));
    assert_int_equal(count_nodes(), 0);
}

static void a_delete_that_never_arrived_is_finished_later(void **state)
{
    (void)state;
    open_proxied(LONG_SESSION_MS, SHORT_TIMEOUT_MS);
    contender holder = {.client = proxied, .name = NAME};
    assert_eventually(contend(&holder) == DLOCK_OK);
    strike_own_node(PROXY_HOLD_REQUEST);
    assert_int_equal(contender_release(&holder), DLOCK_UNAVAILABLE);
    assert_int_equal(count_nodes(), 1);
    proxy_cut(link_to_it);
    assert_eventually(count_nodes() == 0);
}

static void a_session_that_expires_in_the_queue_grants_nothing(void **state)
{
    (void)state;
    open_proxied(SHORT_SESSION_MS, TIMEOUT_MS);
    contender holder = {.client = direct, .name = NAME};
    assert_int_equal(contend(&holder), DLOCK_OK);
    static contender waiter;
    waiter = (contender){.client = proxied, .name = NAME, .options = {.wait_ms = DLOCK_FOREVER}};
    contender_start(&waiter);
    assert_eventually(count_nodes() == 2);

    proxy_stall(link_to_it);
    assert_eventually(count_nodes() == 1);
    contender_release(&holder);
    proxy_resume(link_to_it);
    assert_int_equal(contender_await(&waiter), DLOCK_UNAVAILABLE);
    assert_eventually(can_lock(proxied));
}

static void a_holder_that_is_cut_off_learns_of_its_loss(void **state)
{
    (void)state;
    open_proxied(SHORT_SESSION_MS, TIMEOUT_MS);
    contender holder = {.client = proxied, .name = NAME};
    contender next = {.client = direct, .name = NAME, .options = {.wait_ms = TIMEOUT_MS}};
    assert_int_equal(contend(&holder), DLOCK_OK);
    proxy_stall(link_to_it);
    assert_int_equal(contend(&next), DLOCK_OK);
    assert_true(clock_ms() >= holder.hold->tracker->lease.good_until_ms);
    assert_true(next.hold->token > holder.hold->token);

    proxy_resume(link_to_it);
    assert_int_equal(contender_release(&holder), DLOCK_LOST);
    assert_int_equal(contender_release(&next), DLOCK_OK);
}

static void a_client_that_starts_first_says_why_it_fails_and_then_recovers(void **state)
{
    (void)state;
    znodes_close(test_znodes);
    process_kill(&test_zookeeper);
    /* With a session of a day, the C client by itself would pause for 24 minutes. */
    proxied = zookeeper_client(test_zookeeper.url, 86400000, SHORT_TIMEOUT_MS);
    contender early = {.client = proxied, .name = NAME, .options = {.wait_ms = DLOCK_FOREVER}};
    assert_int_equal(contend(&early), DLOCK_UNAVAILABLE);
    assert_contains(early.op.error, FORMAT("ZooKeeper at %s did not answer", test_zookeeper.url));

    process_restart(&test_zookeeper);
    test_znodes = znodes_open(&test_zookeeper);
    assert_eventually(can_lock(proxied));
}

/* Such a server turns away a client that has seen more, and never tells it that it has expired. */
static void a_client_recovers_from_a_server_that_lost_its_data(void **state)
{
    (void)state;
    process old = {0}, blank = {0};
    zookeeper_server_start(&old);
    proxied = zookeeper_client(old.url, SHORT_SESSION_MS, SHORT_TIMEOUT_MS);
    assert_eventually(can_lock(proxied));
    process_kill(&old);
    blank.port = old.port;
    zookeeper_server_start(&blank);
    assert_eventually(can_lock(proxied));
    process_close(&blank);
    process_close(&old);
}

static void the_client_prints_nothing(void **state)
{
    (void)state;
    FILE *output = fopen(FORMAT("%s/output", harness_folder()), "we");
    int standard_error = dup(STDERR_FILENO);
    dup2(fileno(output), STDERR_FILENO);
    proxied = zookeeper_client(FORMAT("127.0.0.1:%d", proxy_port(link_to_it)), 0, TIMEOUT_MS);
    bool worked = can_lock(proxied);
    proxy_cut(link_to_it);
    worked &= can_lock(proxied);
    client_close(proxied);
    proxied = NULL;
    dup2(standard_error, STDERR_FILENO);
    close(standard_error);

    struct stat written;
    fstat(fileno(output), &written);
    fclose(output);
    assert_true(worked);
    assert_int_equal(written.st_size, 0);
}

static int close_proxied(void **state)
{
    (void)state;
    proxy_resume(link_to_it);
    if (proxied != NULL)
        client_close(proxied);
    proxied = NULL;
    return 0;
}

static int start_servers(void **state)
{
    zookeeper_set_up(state);
    link_to_it = proxy_open(test_zookeeper.port);
    direct = zookeeper_client(test_zookeeper.url, LONG_SESSION_MS, TIMEOUT_MS);
    return 0;
}

static int stop_servers(void **state)
{
    client_close(direct);
    proxy_close(link_to_it);
    return zookeeper_tear_down(state);
}

#define TEST(test) cmocka_unit_test_teardown(test, close_proxied)

int main(void)
{
    if (!can_test_zookeeper())
        return skip_zookeeper_tests();
    const struct CMUnitTest tests[] = {
        TEST(a_create_whose_reply_is_lost_finds_its_node),
        TEST(a_create_that_never_arrived_is_sent_again),
        TEST(a_create_that_times_out_leaves_no_orphan),
        TEST(a_delete_whose_reply_is_lost_is_no_error),
        TEST(a_delete_that_never_arrived_is_finished_later),
        TEST(a_session_that_expires_in_the_queue_grants_nothing),
        TEST(a_holder_that_is_cut_off_learns_of_its_loss),
        TEST(the_client_prints_nothing),
        TEST(a_client_that_starts_first_says_why_it_fails_and_then_recovers),
        TEST(a_client_recovers_from_a_server_that_lost_its_data),
    };
    return cmocka_run_group_tests(tests, start_servers, stop_servers);
}
