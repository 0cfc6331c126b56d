#include "tests/support.h"

static redis_url url;
static char error[MESSAGE_SIZE];

static void a_host_gets_the_usual_port(void **state)
{
    (void)state;
    for (string_list text = ARGV("redis://cache", " REDIS://cache:6379/ ", "cache"); *text;
         text++) {
        assert_true(redis_url_parse(*text, &url, error));
        assert_string_equal(ADDRESS_TEXT(url.hosts), "cache:6379");
    }
}

static void login_database_and_ipv6_are_read(void **state)
{
    (void)state;
    assert_true(redis_url_parse("redis://clerk:a@b:c/%25@[::1]:7001/3", &url, error));
    assert_string_equal(url.login.user, "clerk");
    assert_string_equal(url.login.password, "a@b:c/%");
    assert_int_equal(url.login.database, 3);
    assert_string_equal(ADDRESS_TEXT(url.hosts), "[::1]:7001");
}

static void an_at_sign_in_a_socket_path_is_no_login(void **state)
{
    (void)state;
    assert_true(redis_url_parse("unix:///run/a@b.sock", &url, error));
    assert_string_equal(ADDRESS_TEXT(url.hosts), "/run/a@b.sock");
}

static void sentinel_and_cluster_take_several_hosts(void **state)
{
    (void)state;
    assert_true(redis_url_parse("redis+sentinel://a:1, b/money", &url, error));
    assert_int_equal(url.topology, URL_SENTINEL);
    assert_string_equal(ADDRESS_TEXT(&url.hosts[1]), "b:26379");
    assert_string_equal(url.master_name, "money");
    assert_true(redis_url_parse("redis+cluster://a:1,b:2,c:3", &url, error));
    assert_int_equal(url.topology, URL_CLUSTER);
    assert_int_equal(url.host_count, 3);
}

static void tls_and_the_sentinels_login_are_read(void **state)
{
    (void)state;
    assert_true(redis_url_parse("rediss+sentinel://app:why?@a,10.0.0.1,b/money/2"
                                "?sentinel_user=watch&sentinel_password=x@y/%26?&ca=/dev/null",
                                &url, error));
    assert_string_equal(url.login.password, "why?");
    assert_string_equal(url.master_name, "money");
    assert_int_equal(url.login.database, 2);
    assert_string_equal(url.sentinel_login.user, "watch");
    assert_string_equal(url.sentinel_login.password, "x@y/&?");
    assert_int_equal(url.sentinel_login.database, 0);
    assert_true(url.login.tls.enabled && url.sentinel_login.tls.enabled);
    assert_string_equal(url.sentinel_login.tls.ca, "/dev/null");
    assert_string_equal(url.login.tls.url_names, "a b ");
}

static void a_mistake_is_named_without_the_password(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"redis://:secret@", "HOST:PORT"},
        {"redis://:secret@a:0", "1 to 65535"},
        {"redis://:secret@a:65536", "1 to 65535"},
        {"redis://:secret@a,b", "several hosts"},
        {"redis://:secret@a/first", "database number"},
        {"redis://:secret%00@a", "%00"},
        {"redis://:secret@a?ca=/dev/null", "must start with rediss"},
        {"rediss://:secret@a?ca=/no/such/file", "ca= cannot be read: No such file"},
        {"rediss://:secret@a?ca=", "ca= cannot be read"},
        {"rediss://:secret@a?ca=/dev/null&ca=/dev/null", "ca= twice"},
        {"rediss://:secret@a?key=/dev/null", "needs cert="},
        {"rediss://a?password=secret", "takes only ca="},
        {"redis://a?sentinel_password=secret", "only for redis+sentinel://"},
        {"redis+sentinel://a/m?db=1&sentinel_password=a@secret", "takes only ca="},
        {"http://:secret@a", "starts with redis://"},
        {"redis+sentinel://:secret@a", "master's name"},
        {"redis+cluster://:secret@a/1", "database 0"},
        {"unix:///run/redis.sock?password=secret", "no query"},
        {"unix://", "path of a socket"},
    };
    for (size_t i = 0; i < COUNT(CASES); i++) {
        assert_false(redis_url_parse(CASES[i][0], &url, error));
        assert_contains(error, CASES[i][1]);
        assert_null(strstr(error, "secret"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_gets_the_usual_port),
        cmocka_unit_test(login_database_and_ipv6_are_read),
        cmocka_unit_test(an_at_sign_in_a_socket_path_is_no_login),
        cmocka_unit_test(sentinel_and_cluster_take_several_hosts),
        cmocka_unit_test(tls_and_the_sentinels_login_are_read),
        cmocka_unit_test(a_mistake_is_named_without_the_password),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
