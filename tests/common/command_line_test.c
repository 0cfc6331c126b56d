#include "common/command_line.h"
#include "tests/support.h"

#include <getopt.h>

typedef struct {
    const char *headers[4];
    int64_t wait_ms;
    bool json;
} settings;

static bool parse_header(const char *text, void *field, char *error)
{
    const char **headers = field;
    while (*headers != NULL)
        headers++;
    *headers = text;
    return *text != '\0' || FAIL(error, "it is empty");
}

static const flag FLAGS[] = {
    {"header", "H", FLAG_CUSTOM, offsetof(settings, headers), .parse = parse_header},
    {"wait-ms", "N", FLAG_NUMBER, offsetof(settings, wait_ms), .default_value = "5", .max = 100},
    {"json", NULL, FLAG_SWITCH, offsetof(settings, json), .help = ""},
};

static const command_line LINE = {
    .program = "sample",
    .flags = FLAGS,
    .flag_count = COUNT(FLAGS),
    .variable_prefix = "SAMPLE_",
    .takes_operands = true,
};

/* Splits `typed` at each "|". The result lives until the next call. */
static operands read_line(const char *typed, settings *settings)
{
    static char text[MESSAGE_SIZE];
    static char *argv[16];
    text_copy(text, sizeof text, typed);
    int argc = 0;
    for (char *rest = text; (argv[argc] = strsep(&rest, "|")) != NULL;)
        argc++;
    memset(settings, 0, sizeof *settings);
    optind = 0; /* Resets getopt. */
    return command_line_read(&LINE, argc, argv, settings);
}

static void arguments_mix_with_flags_and_the_command_stays_as_typed(void **state)
{
    (void)state;
    settings settings;
    operands operands = read_line("sample|a|--wait|7|b|--|ls|--json|--| x ", &settings);
    assert_int_equal(settings.wait_ms, 7);
    assert_false(settings.json);
    assert_int_equal(operands.argument_count, 2);
    assert_string_equal(operands.arguments[0], "a");
    assert_string_equal(operands.arguments[1], "b");
    assert_string_equal(operands.command[0], "ls");
    assert_string_equal(operands.command[1], "--json");
    assert_string_equal(operands.command[2], "--");
    assert_string_equal(operands.command[3], " x ");
    assert_null(operands.command[4]);
    assert_null(read_line("sample|a", &settings).command[0]);
}

static void a_repeated_flag_gets_each_value_whole(void **state)
{
    (void)state;
    settings settings;
    read_line("sample|--header|Accept: a/b, c/d|--header=X: y=z", &settings);
    assert_string_equal(settings.headers[0], "Accept: a/b, c/d");
    assert_string_equal(settings.headers[1], "X: y=z");
    assert_null(settings.headers[2]);
}

static void a_flag_overrides_a_variable_which_overrides_the_default(void **state)
{
    (void)state;
    settings settings;
    read_line("sample", &settings);
    assert_int_equal(settings.wait_ms, 5);
    setenv("SAMPLE_WAIT_MS", "6", true);
    read_line("sample", &settings);
    assert_int_equal(settings.wait_ms, 6);
    read_line("sample|--wait-ms=7", &settings);
    assert_int_equal(settings.wait_ms, 7);
    unsetenv("SAMPLE_WAIT_MS");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arguments_mix_with_flags_and_the_command_stays_as_typed),
        cmocka_unit_test(a_repeated_flag_gets_each_value_whole),
        cmocka_unit_test(a_flag_overrides_a_variable_which_overrides_the_default),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
