#include "api/unicode.h"
#include "tests/support.h"

static void whole_numbers_are_plain_digits_up_to_a_limit(void **state)
{
    (void)state;
    int64_t number = 0;
    assert_true(text_to_whole("9223372036854775807", INT64_MAX, &number));
    assert_int_equal(number, INT64_MAX);
    assert_true(text_to_whole("0255", 255, &number));
    assert_false(text_to_whole("256", 255, &number));
    assert_false(text_to_whole("7", 5, &number));
    for (string_list bad = ARGV("", "-1", "+1", " 1", "1 ", "1.0", "9223372036854775808"); *bad;
         bad++)
        assert_false(text_to_whole(*bad, INT64_MAX, &number));
    assert_int_equal(number, 255);
}

static void the_longest_number_fits(void **state)
{
    (void)state;
    assert_string_equal(DECIMAL(INT64_MIN), "-9223372036854775808");
}

static void appending_never_leaves_half_a_character(void **state)
{
    (void)state;
    for (size_t size = 2; size < 16; size++) {
        char text[16] = "a";
        text_append(text, size, "%s", "报销成功");
        assert_true(strlen(text) < size);
        assert_true(unicode_is_valid(text));
        assert_memory_equal(text, "a报销成功", strlen(text));
    }
}

static void trimming_takes_the_ends_only(void **state)
{
    (void)state;
    assert_string_equal(text_trim((char[]){" \ta b\r\n"}), "a b");
    assert_string_equal(text_trim((char[]){"  "}), "");
    assert_string_equal(unicode_trim((char[]){"\u3000餐 费\u00A0 "}), "餐 费");
    assert_string_equal(unicode_trim((char[]){"\u3000"}), "");
}

static void bytes_that_are_no_utf8_are_found_and_replaced(void **state)
{
    (void)state;
    for (string_list bad = ARGV("\xC0\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE9\xA4"); *bad;
         bad++)
        assert_false(unicode_is_valid(*bad));
    char text[] = "餐\xFF费";
    unicode_repair(text);
    assert_string_equal(text, "餐?费");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_numbers_are_plain_digits_up_to_a_limit),
        cmocka_unit_test(the_longest_number_fits),
        cmocka_unit_test(appending_never_leaves_half_a_character),
        cmocka_unit_test(trimming_takes_the_ends_only),
        cmocka_unit_test(bytes_that_are_no_utf8_are_found_and_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
