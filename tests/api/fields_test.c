#include "api/fields.h"
#include "service/service.h"
#include "tests/support.h"

#include <stdio.h>

enum { REFUSED = -1 };

static field found;
static char error[MESSAGE_SIZE];

static bool read_value(const char *json)
{
    char body[2 * FIELD_SIZE];
    snprintf(body, sizeof body, "{\"before\": \"},\\\"\", \"value\": %s }", json);
    found = (field){.name = "value"};
    return body_read(body, strlen(body), &found, 1, error);
}

static int64_t jine_of(const char *json)
{
    int64_t jine = 0;
    return read_value(json) && fields_read_jine(&found, 1, &jine, error) ? jine : REFUSED;
}

static void a_number_keeps_its_spelling(void **state)
{
    (void)state;
    assert_true(read_value("7310.20"));
    assert_int_equal(found.type, FIELD_NUMBER);
    assert_string_equal(found.text, "7310.20");
}

static void a_string_is_never_cut_short(void **state)
{
    (void)state;
    assert_true(read_value("\"\\u9910\\\\u0000\""));
    assert_string_equal(found.text, "餐\\u0000");
    assert_false(read_value("\"a\\u0000b\""));
    assert_false(read_value("\"a\\uZZZZb\""));
    char long_string[FIELD_SIZE + 3];
    snprintf(long_string, sizeof long_string, "\"%0*d\"", FIELD_SIZE, 1);
    assert_false(read_value(long_string));
    assert_contains(error, "too long");
}

static void every_spelling_of_an_amount_gives_that_amount(void **state)
{
    (void)state;
    for (int64_t jine = 1; jine <= MAX_JINE; jine = jine * 3 + 7) {
        for (string_list tail = ARGV("", ".00", "e0", "00E-2"); *tail; tail++) {
            char json[64];
            snprintf(json, sizeof json, "%s%s", DECIMAL(jine), *tail);
            assert_int_equal(jine_of(json), jine);
            snprintf(json, sizeof json, "\" +%s%s\"", DECIMAL(jine), *tail);
            assert_int_equal(jine_of(json), jine);
        }
    }
    assert_int_equal(jine_of("9.99999999999e11"), MAX_JINE);
}

static void an_amount_is_never_rounded_or_guessed(void **state)
{
    (void)state;
    string_list bad =
        ARGV("45.0000000000000000001", "1e12", "1e-1", "045", "-0", "\"\"", "\".\"", "\"1e\"",
             "\"0x2D\"", "\"4 5\"", "\"1.000\"", "\"１，０００\"", "\"¥45\"");
    for (; *bad != NULL; bad++) {
        assert_int_equal(jine_of(*bad), REFUSED);
        assert_contains(error, "jine");
    }
}

static void a_code_has_at_most_128_bytes_or_15_bare_digits(void **state)
{
    (void)state;
    char kmcode[MAX_KMCODE_BYTES + 2] = "";
    memset(kmcode, 'k', MAX_KMCODE_BYTES);
    assert_true(fields_check_kmcode(kmcode, error));
    kmcode[MAX_KMCODE_BYTES] = 'k';
    assert_false(fields_check_kmcode(kmcode, error));

    assert_true(read_value("123456789012345") && fields_read_kmcode(&found, error));
    for (string_list bare = ARGV("1234567890123456", "1e3", "-7", "07"); *bare; bare++) {
        assert_false(read_value(*bare) && fields_read_kmcode(&found, error));
        assert_contains(error, "Quote it");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_number_keeps_its_spelling),
        cmocka_unit_test(a_string_is_never_cut_short),
        cmocka_unit_test(every_spelling_of_an_amount_gives_that_amount),
        cmocka_unit_test(an_amount_is_never_rounded_or_guessed),
        cmocka_unit_test(a_code_has_at_most_128_bytes_or_15_bare_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
