#include "lock/redlock/addresses.h"
#include "tests/support.h"

#include <string.h>

static void lists_as_people_type_them_name_the_same_servers(void **state)
{
    (void)state;
    const char *const lists[] = {
        "redis://a:1,redis://:p%2Cw@b:2/4,redis://[::1]:3",
        "  redis://a:1 , redis://:p%2Cw@b:2/4,\tredis://[::1]:3/\n",
        "a:1,REDIS://p%2cw@b:2/4,[::1]:3,",
    };
    for (size_t i = 0; i < COUNT(lists); i++) {
        redlock_addresses parsed;
        char error[MESSAGE_SIZE];
        assert_true(redlock_addresses_parse(lists[i], &parsed, error));
        assert_int_equal(parsed.count, 3);
        assert_string_equal(ADDRESS_TEXT(&parsed.each[0].address), "a:1");
        assert_string_equal(ADDRESS_TEXT(&parsed.each[1].address), "b:2");
        assert_string_equal(ADDRESS_TEXT(&parsed.each[2].address), "[::1]:3");
        assert_string_equal(parsed.each[1].login.password, "p,w");
        assert_int_equal(parsed.each[1].login.database, 4);
        assert_string_equal(parsed.each[2].login.password, "");
    }
}

static void a_bad_list_is_explained_without_its_password(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"", "3 or more servers, as URL,URL,URL, and got 0"},
        {"redis://:secret@a:1,,b:2", "and got 2"},
        {"redis://:secret@a:1,b:2,redis://A:1/5", "URLs 1 and 3 name the same server"},
        {"a:1,localhost:2,127.0.0.1:2", "URLs 2 and 3 name the same server"},
        {"unix:///a,unix://:secret@/a,b:2", "URLs 1 and 2 name the same server"},
        {"redis+sentinel://:secret@a:1,b:2,c:3/main", "URL 1 names a Sentinel"},
        {"a:1,redis+cluster://:secret@b:2,c:3", "URL 2 names a Cluster"},
        {"redis://:secret@a:1 redis://b:2 redis://c:3", "put a comma after URL 1"},
        {"redis://a:1;redis://:secret@b:2;redis://c:3", "put a comma after URL 1"},
        {"a:1 b:2 c:3", "put a comma after URL 1"},
        {"a:1;b:2;c:3", "put a comma after URL 1"},
        {"a:1,b:2,redis://:secret@c:99999", "URL 3: a Redis URL needs HOST:PORT"},
        {"a:1,b:2,redis://:secret@c:3?ca=/dev/null", "URL 3: ca= is for TLS"},
        {"redis://:secret,more@a:1,b:2,c:3", "comma in a password as %2C"},
        {"redis://secret,more@a:1,b:2,c:3", "comma in a password as %2C"},
        {"a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p", "15 servers at most"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        redlock_addresses parsed;
        char error[MESSAGE_SIZE];
        assert_false(redlock_addresses_parse(cases[i][0], &parsed, error));
        assert_contains(error, cases[i][1]);
        assert_null(strstr(error, "secret"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_as_people_type_them_name_the_same_servers),
        cmocka_unit_test(a_bad_list_is_explained_without_its_password),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
