/* The ZooKeeper lock on a healthy server: its order, its tokens, its names and its leases. */
#include "lab/client/http.h"
#include "tests/lock/zookeeper/support.h"

#include <regex.h>
#include <stdio.h>

enum { MAX_NODES = 40, LONG_SESSION_MS = 60000 };

static znode nodes[MAX_NODES];
static dlock_client *one, *other;

static size_t count_nodes(void)
{
    return znodes_list(test_znodes, nodes, MAX_NODES);
}

static void a_held_lock_is_busy_and_a_refused_claim_leaves_no_node(void **state)
{
    (void)state;
    contender holder = {.client = one, .name = "lock:6602"};
    assert_int_equal(contend(&holder), DLOCK_OK);
    assert_int_equal(contend(&(contender){.client = one, .name = "lock:6602"}), DLOCK_BUSY);
    contender brief_waiter = {.client = other, .name = "lock:6602", .options = {.wait_ms = 50}};
    assert_int_equal(contend(&brief_waiter), DLOCK_BUSY);
    assert_int_equal(count_nodes(), 1);

    regex_t curators;
    regcomp(&curators, "^/locks/6602/_c_[-0-9a-f]{36}-lock-[0-9]{10}$", REG_EXTENDED | REG_NOSUB);
    assert_int_equal(regexec(&curators, nodes[0].path, 0, NULL, 0), 0);
    regfree(&curators);
    assert_int_equal(holder.hold->token, nodes[0].czxid);

    assert_int_equal(contender_release(&holder), DLOCK_OK);
    assert_int_equal(count_nodes(), 0);
}

static void waiters_are_granted_in_order_with_rising_tokens(void **state)
{
    (void)state;
    static contender queue[6];
    for (size_t i = 0; i < COUNT(queue); i++) {
        queue[i] = (contender){
            .client = i % 2 ? one : other, .name = "lock:q", .options = {.wait_ms = DLOCK_FOREVER}};
        contender_start(&queue[i]);
        assert_eventually(count_nodes() == i + 1);
    }
    int64_t token = 0;
    for (size_t i = 0; i < COUNT(queue); i++) {
        assert_int_equal(contender_await(&queue[i]), DLOCK_OK);
        assert_true(queue[i].hold->token > token);
        token = queue[i].hold->token;
        for (size_t behind = i + 1; behind < COUNT(queue); behind++)
            assert_false(queue[behind].answered);
        assert_int_equal(contender_release(&queue[i]), DLOCK_OK);
    }

    assert_eventually(!znodes_has(test_znodes, "/locks/q"));
    assert_int_equal(contend(&queue[0]), DLOCK_OK);
    assert_true(queue[0].hold->token > token);
    contender_release(&queue[0]);
}

static void a_vanished_waiter_is_not_granted_and_nor_is_the_one_behind_it_early(void **state)
{
    (void)state;
    static contender queue[3];
    for (size_t i = 0; i < COUNT(queue); i++) {
        queue[i] =
            (contender){.client = one, .name = "lock:v", .options = {.wait_ms = DLOCK_FOREVER}};
        contender_start(&queue[i]);
        assert_eventually(count_nodes() == i + 1);
    }
    assert_int_equal(contender_await(&queue[0]), DLOCK_OK);
    znodes_delete(test_znodes, nodes[1].path);
    contender late = {.client = one, .name = "lock:v", .options = {.wait_ms = 100}};
    assert_int_equal(contend(&late), DLOCK_BUSY);
    assert_false(queue[2].answered);

    contender_release(&queue[0]);
    assert_int_equal(contender_await(&queue[1]), DLOCK_UNAVAILABLE);
    assert_contains(queue[1].op.error, "its place in ZooKeeper's queue has gone");
    assert_int_equal(contender_await(&queue[2]), DLOCK_OK);
    contender_release(&queue[2]);
}

static void every_name_has_a_folder_of_its_own(void **state)
{
    (void)state;
    static char longest[DLOCK_NAME_SIZE], longest_folder[ZNODE_PATH_SIZE] = "/dlock/";
    for (int i = 0; i < DLOCK_NAME_SIZE - 1; i++) {
        longest[i] = '/';
        text_append(longest_folder, sizeof longest_folder, "%%2F");
    }
    static const char *const NAMES[][2] = {
        {"lock:6602", "/locks/6602"},
        {"lock:差旅费", "/locks/差旅费"},
        {"lock:café au lait", "/locks/café au lait"},
        {"lock:zookeeper", "/locks/zookeeper"},
        {"lock:a-lock-1", "/locks/a-lock-1"},
        {"lock:😀", "/locks/%F0%9F%98%80"},
        {"lock:%F0%9F%98%80", "/locks/%25F0%259F%2598%2580"},
        {"lock:a/b", "/locks/a%2Fb"},
        {"lock:.", "/locks/%2E"},
        {"lock:..", "/locks/%2E%2E"},
        {"lock:...", "/locks/..."},
        {"lock:a.", "/locks/a."},
        {"lock:\t\x1f\x7f", "/locks/%09%1F%7F"},
        {"lock:\xc2\x9f\xc2\xa0", "/locks/%C2%9F\xc2\xa0"},
        {"lock:\ud7ff\ue000\uf8ff\uf900", "/locks/\ud7ff%EE%80%80%EF%A3%BF\uf900"},
        {"lock:\uffef\ufff0\ufffd", "/locks/\uffef%EF%BF%B0%EF%BF%BD"},
        {"lock:\xff\xc0\xaf\xe0\x80\xaf\xe4\xb8", "/locks/%FF%C0%AF%E0%80%AF%E4%B8"},
        {"6602", "/dlock/6602"},
        {"lock:", "/dlock/lock:"},
        {"lock:lock:", "/locks/lock:"},
        {longest, longest_folder},
    };
    static contender holders[COUNT(NAMES)];
    for (size_t i = 0; i < COUNT(NAMES); i++) {
        holders[i] = (contender){.client = one, .name = NAMES[i][0]};
        assert_int_equal(contend(&holders[i]), DLOCK_OK);
        assert_int_equal(contend(&(contender){.client = other, .name = NAMES[i][0]}), DLOCK_BUSY);
    }
    assert_int_equal(count_nodes(), COUNT(NAMES));
    for (size_t i = 0; i < COUNT(NAMES); i++) {
        *strrchr(nodes[i].path, '/') = '\0';
        assert_string_equal(nodes[i].path, NAMES[i][1]);
        assert_int_equal(contender_release(&holders[i]), DLOCK_OK);
    }
    assert_eventually(!znodes_has(test_znodes, "/locks") && !znodes_has(test_znodes, "/dlock"));
}

static void a_reentered_lock_is_held_until_the_last_release(void **state)
{
    (void)state;
    contender holder = {.client = one, .name = "lock:r"};
    assert_int_equal(contend(&holder), DLOCK_OK);
    assert_int_equal(hold_reenter(holder.hold, &holder.op), DLOCK_OK);
    assert_int_equal(contender_release(&holder), DLOCK_OK);
    assert_int_equal(count_nodes(), 1);
    assert_int_equal(contender_release(&holder), DLOCK_OK);
    assert_int_equal(count_nodes(), 0);
}

static void an_explicit_lease_ends_though_the_session_lives(void **state)
{
    (void)state;
    contender holder = {.client = one, .name = "lock:e", .options = {.lease_ms = 200}};
    contender next = {.client = other, .name = "lock:e", .options = {.wait_ms = TIMEOUT_MS}};
    int64_t start_ms = clock_ms();
    assert_int_equal(contend(&holder), DLOCK_OK);
    assert_int_equal(contend(&next), DLOCK_OK);
    assert_true(clock_ms() - start_ms >= 200);
    assert_int_equal(contender_release(&holder), DLOCK_LOST);
    assert_int_equal(contender_release(&next), DLOCK_OK);

    holder.options.lease_ms = LONG_SESSION_MS + 1;
    assert_int_equal(contend(&holder), DLOCK_INVALID);
    assert_contains(holder.op.error, "longer than the ZooKeeper session's 60000 ms");
    assert_int_equal(count_nodes(), 0);
}

static void a_hold_is_renewed_until_its_node_is_deleted(void **state)
{
    (void)state;
    dlock_client *client = zookeeper_client(test_zookeeper.url, 1200, TIMEOUT_MS);
    contender holder = {.client = client, .name = "lock:n"};
    assert_int_equal(contend(&holder), DLOCK_OK);
    assert_eventually(client->meter.renewals > 3);
    assert_int_equal(count_nodes(), 1);
    znodes_delete(test_znodes, nodes[0].path);
    assert_eventually(holder.hold->tracker->lease.good_until_ms == 0);
    assert_int_equal(contender_release(&holder), DLOCK_LOST);
    client_close(client);
}

static void an_address_is_read_as_typed_or_refused(void **state)
{
    (void)state;
    dlock_client *client = zookeeper_client(
        FORMAT(" %s , %s ", test_zookeeper.url, test_zookeeper.url), 0, TIMEOUT_MS);
    contender holder = {.client = client, .name = "lock:a"};
    assert_int_equal(contend(&holder), DLOCK_OK);
    contender_release(&holder);
    client_close(client);

    const char *url = test_zookeeper.url;
    string_list wrong = ARGV(" ", FORMAT("%s,", url), FORMAT("zk://%s", url), FORMAT("%s/app", url),
                             FORMAT("%s %s", url, url), "127.0.0.1:0", "127.0.0.1:65536");
    for (; *wrong != NULL; wrong++) {
        char error[MESSAGE_SIZE];
        dlock_client *refused;
        assert_int_equal(
            client_open(&(dlock_client_options){.redis = test_redis.url, .zookeeper = *wrong},
                        &refused, error),
            DLOCK_INVALID);
        assert_null(refused);
        assert_contains(error, "is not HOST:PORT");
    }
}

static int start_servers(void **state)
{
    zookeeper_set_up(state);
    one = zookeeper_client(test_zookeeper.url, LONG_SESSION_MS, TIMEOUT_MS);
    other = zookeeper_client(test_zookeeper.url, LONG_SESSION_MS, TIMEOUT_MS);
    return 0;
}

static int stop_servers(void **state)
{
    client_close(one);
    client_close(other);
    return zookeeper_tear_down(state);
}

int main(void)
{
    if (!can_test_zookeeper())
        return skip_zookeeper_tests();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_held_lock_is_busy_and_a_refused_claim_leaves_no_node),
        cmocka_unit_test(waiters_are_granted_in_order_with_rising_tokens),
        cmocka_unit_test(a_vanished_waiter_is_not_granted_and_nor_is_the_one_behind_it_early),
        cmocka_unit_test(every_name_has_a_folder_of_its_own),
        cmocka_unit_test(a_reentered_lock_is_held_until_the_last_release),
        cmocka_unit_test(an_explicit_lease_ends_though_the_session_lives),
        cmocka_unit_test(a_hold_is_renewed_until_its_node_is_deleted),
        cmocka_unit_test(an_address_is_read_as_typed_or_refused),
    };
    return cmocka_run_group_tests(tests, start_servers, stop_servers);
}
