#include "api/flags.h"

#include "common/listen.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { DEFAULT_PORT = 8080, FIRST_OPTION = 256, MAX_LIMIT = 1000000, MAX_REPLICAS = 100 };

typedef struct flag {
    const char *name;
    const char *takes; /* NULL for a switch. */
    const char *fallback;
    const char *help;
    bool (*read)(const char *text, void *field, char *error);
    size_t offset;
} flag;

static bool read_text(const char *text, void *field, char *error)
{
    *(const char **)field = text;
    return *text != '\0' || FAIL(error, "it is empty");
}

static bool read_switch(const char *text, void *field, char *error)
{
    static const char *const OFF_THEN_ON[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < COUNT(OFF_THEN_ON); i++) {
        *(bool *)field = i % 2;
        if (strcasecmp(text, OFF_THEN_ON[i]) == 0)
            return true;
    }
    return FAIL(error, "use 1 or 0");
}

static bool read_ms(const char *text, void *field, char *error)
{
    return text_to_whole(text, MAX_DURATION_MS, field) ||
           FAIL(error, "use a whole number of milliseconds without a unit, %s at most",
                DECIMAL(MAX_DURATION_MS));
}

static bool read_positive_ms(const char *text, void *field, char *error)
{
    return read_ms(text, field, error) && (*(int64_t *)field > 0 || FAIL(error, "use 1 or more"));
}

static bool read_patience(const char *text, void *field, char *error)
{
    *(int64_t *)field = DLOCK_FOREVER;
    return strcasecmp(text, "forever") == 0 || read_ms(text, field, error);
}

static bool read_limit(const char *text, void *field, char *error)
{
    return (text_to_whole(text, MAX_LIMIT, field) && *(int64_t *)field > 0) ||
           FAIL(error, "use a whole number from 1 to %d", MAX_LIMIT);
}

static bool read_replicas(const char *text, void *field, char *error)
{
    return text_to_whole(text, MAX_REPLICAS, field) ||
           FAIL(error, "use a whole number from 0 to %d", MAX_REPLICAS);
}

static bool read_log_level(const char *text, void *field, char *error)
{
    static const char *const LEVELS[] = {
        [LOG_OFF] = "off", [LOG_ERRORS] = "errors", [LOG_ALL] = "all"};
    for (log_level level = 0; level < COUNT(LEVELS); level++) {
        *(log_level *)field = level;
        if (strcasecmp(text, LEVELS[level]) == 0)
            return true;
    }
    return FAIL(error, "use all, errors or off");
}

static bool read_replies(const char *text, void *field, char *error)
{
    *(bool *)field = strcasecmp(text, "article") == 0;
    return *(bool *)field || strcasecmp(text, "json") == 0 || FAIL(error, "use json or article");
}

static bool read_address(const char *text, void *field, char *error)
{
    return listen_parse_address(text, DEFAULT_PORT, field) ||
           FAIL(error, "use HOST:PORT, as in 127.0.0.1:8080");
}

static bool read_variant(const char *text, void *field, char *error)
{
    return (*(const variant **)field = variant_find(text, error)) != NULL;
}

static bool read_allowed(const char *text, void *field, char *error)
{
    bool *allowed = field;
    memset(allowed, false, MAX_VARIANTS);
    char copy[MESSAGE_SIZE];
    snprintf(copy, sizeof copy, "%s", text);
    for (char *rest = copy; rest != NULL;) {
        const variant *variant = variant_find(text_trim(strsep(&rest, ",")), error);
        if (variant == NULL)
            return false;
        allowed[variant - VARIANTS] = true;
    }
    return true;
}

#define AT(field) offsetof(flags, field)
static const flag FLAGS[] = {
    {"listen", "HOST:PORT", "127.0.0.1:8080", "where to serve; port 0 picks one", read_address,
     AT(listen)},
    {"redis", "URL", "redis://127.0.0.1:6379", "money and locks", read_text, AT(redis)},
    {"variant", "NAME", "none", "for a claim that names none", read_variant, AT(variant)},
    {"variants", "A,B", NULL, "allow only these", read_allowed, AT(allowed)},
    {"lease-ms", "N", NULL, "every lease, instead of each lock's own", read_positive_ms,
     AT(lease_ms)},
    {"no-renewal", NULL, NULL, "never renew, as with an explicit lease", read_switch,
     AT(no_renewal)},
    {"wait-ms", "N|forever", "10000", "how long a claim waits for a lock", read_patience,
     AT(wait_ms)},
    {"work-ms", "N", "0", "how long a claim works before it writes", read_ms, AT(work_ms)},
    {"replies", "json|article", "json", "article: status 200 and a bare sentence", read_replies,
     AT(article_replies)},
    {"redis-timeout-ms", "N", "2000", "for one command", read_positive_ms, AT(redis_timeout_ms)},
    {"min-replicas", "N", "0", "that must confirm each lock and debit", read_replicas,
     AT(min_replicas)},
    {"redlock", "URL,URL,URL", NULL, "independent servers, for redlock", read_text, AT(redlock)},
    {"zookeeper", "HOST:PORT", NULL, "one or more, for the zookeeper variants", read_text,
     AT(zookeeper)},
    {"max-connections", "N", "4096", "open at once", read_limit, AT(max_connections)},
    {"max-waiters", "N", "1000", "claims in flight on one account", read_limit, AT(max_waiters)},
    {"idle-seconds", "N", "60", "then a silent connection is closed", read_limit, AT(idle_seconds)},
    {"log", "all|errors|off", "all", "which requests get a line", read_log_level, AT(log)},
    {"lab", NULL, NULL, "let the lab trace and step claims", read_switch, AT(lab)},
};

static void print_help(void)
{
    puts("Usage: reimbursed [FLAG]...\n"
         "Serves POST /reimbursement, with every lock that Overspend knows.\n");
    for (const flag *flag = FLAGS; flag < FLAGS + COUNT(FLAGS); flag++) {
        printf("  --%s %-*s %s", flag->name, 20 - (int)strlen(flag->name),
               flag->takes ? flag->takes : "", flag->help);
        printf(flag->fallback ? " (%s)\n" : "\n", flag->fallback);
    }
    puts("  --help, --version\n\n"
         "Each flag is also a variable: REIMBURSED_LEASE_MS=500, REIMBURSED_LAB=1.\n"
         "REIMBURSED_ADMIN_TOKEN guards PUT and /lab.\n\n"
         "Variants:");
    for (const variant *each = VARIANTS; each < VARIANTS + VARIANT_COUNT; each++)
        printf("  %-17s %-16s %s\n", each->name, each->route ? each->route : "", each->summary);
}

static _Noreturn void refuse(const char *prefix, const char *name, const char *why)
{
    fprintf(stderr, "reimbursed: %s%s: %s\n", prefix, name, why);
    exit(2);
}

static void apply(const flag *flag, const char *text, flags *flags, const char *prefix,
                  const char *name)
{
    char error[MESSAGE_SIZE];
    if (!flag->read(text, (char *)flags + flag->offset, error))
        refuse(prefix, name, error);
}

/* Trimmed. NULL if it is not set, or empty. */
static const char *variable(const char *name)
{
    char *text = getenv(name);
    return text != NULL && *(text = text_trim(text)) != '\0' ? text : NULL;
}

static void read_environment(const flag *flag, flags *flags)
{
    char name[64];
    snprintf(name, sizeof name, "REIMBURSED_%s", flag->name);
    for (char *letter = name; *letter != '\0'; letter++)
        *letter = (char)(*letter == '-' ? '_' : toupper(*letter));
    const char *text = variable(name);
    if (text != NULL)
        apply(flag, text, flags, "", name);
}

/* getopt's own message would repeat the value, which may hold a password. */
static _Noreturn void refuse_flag(char *typed, int complaint)
{
    typed[strcspn(typed, "=:")] = '\0';
    if (optopt >= FIRST_OPTION)
        refuse("", typed, complaint == ':' ? "it needs a value" : "it takes no value");
    refuse("", typed, "no such flag; for the flags, run reimbursed --help");
}

static void read_command_line(int argc, char **argv, flags *flags)
{
    struct option options[COUNT(FLAGS) + 3] = {{"help", no_argument, NULL, 'h'},
                                               {"version", no_argument, NULL, 'V'}};
    for (size_t i = 0; i < COUNT(FLAGS); i++)
        options[2 + i] =
            (struct option){FLAGS[i].name, FLAGS[i].takes != NULL, NULL, FIRST_OPTION + (int)i};

    for (int found, at = optind; (found = getopt_long(argc, argv, "+:h", options, NULL)) != -1;
         at = optind) {
        if (found == 'h' || found == 'V') {
            found == 'h' ? print_help() : (void)puts("reimbursed " OVERSPEND_VERSION);
            exit(0);
        }
        if (found < FIRST_OPTION)
            refuse_flag(argv[at], found);
        const flag *flag = &FLAGS[found - FIRST_OPTION];
        if (optarg != NULL && strncmp(optarg, "--", 2) == 0) /* getopt took the next flag. */
            refuse("--", flag->name, "it needs a value");
        apply(flag, optarg != NULL ? text_trim(optarg) : "1", flags, "--", flag->name);
    }
    if (optind < argc)
        refuse("", "a value lacks its flag; for the flags, run", "reimbursed --help");
}

/* With a list and no --variant, a claim that names none gets the first variant allowed. */
static void settle_default_variant(flags *flags)
{
    if (flags->variant != NULL && !flags_allow(flags, flags->variant))
        refuse("--", "variant", "it is not among --variants");
    for (const variant *each = VARIANTS; flags->variant == NULL; each++) {
        if (flags_allow(flags, each))
            flags->variant = each;
    }
}

void flags_read(int argc, char **argv, flags *flags)
{
    memset(flags, 0, sizeof *flags);
    memset(flags->allowed, true, sizeof flags->allowed);
    for (const flag *flag = FLAGS; flag < FLAGS + COUNT(FLAGS); flag++) {
        if (flag->fallback != NULL && flag->read != read_variant)
            apply(flag, flag->fallback, flags, "--", flag->name);
        read_environment(flag, flags);
    }
    read_command_line(argc, argv, flags);
    settle_default_variant(flags);
    flags->admin_token = variable("REIMBURSED_ADMIN_TOKEN");
}

bool flags_allow(const flags *flags, const variant *variant)
{
    return flags->allowed[variant - VARIANTS];
}
