#include "lab/options.h"

#include "lab/processes/harness.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { FIRST_OPTION = 256 };

typedef struct {
    const char *name;
    const char *takes;
    enum { SWITCH, TEXT, LIST, NUMBER } type;
    size_t offset;
    const char *help;
    int64_t fallback, least, most;
} flag;

#define AT(field) offsetof(options, field)
static const flag FLAGS[] = {
    {"variant", "A,B", LIST, AT(variants), .help = "which variants"},
    {"all", NULL, SWITCH, AT(all), .help = "also the variants that the plain demo leaves out"},
    {"condition", "A,B", LIST, AT(conditions), .help = "normal, slow, frozen, crash"},
    {"scenario", "A,B", LIST, AT(scenarios), .help = "which scenarios, by name or path"},
    {"url", "URL", LIST, AT(urls), .help = "the endpoint, on this machine; repeat for each node"},
    {"redis", "URL", TEXT, AT(redis), .help = "seed the account in this Redis, instead of by PUT"},
    {"nodes", "N", NUMBER, AT(nodes), "service processes", 2, 1, 8},
    {"clients", "N", NUMBER, AT(clients), "claims in flight at once", 64, 1, 1000},
    {"port", "N", NUMBER, AT(port), "of the first node; 0 picks free ports", 8080, 0, 65533},
    {"host", "H", TEXT, AT(host), .help = "where the nodes listen (127.0.0.1)"},
    {"requests", "N", NUMBER, AT(requests), "claims to interleave, 2 or 3", 2, 2, 3},
    {"expiries", "N", NUMBER, AT(expiries), "leases that may end in one schedule", 1, 0, 3},
    {"min-replicas", "N", NUMBER, AT(min_replicas), "1: the nodes wait for the replica", 0, 0, 1},
    {"save", "FILE", TEXT, AT(save), .help = "write what it finds as a scenario"},
    {"print", NULL, SWITCH, AT(print), .help = "print a built-in scenario's text, to copy"},
    {"details", NULL, SWITCH, AT(details), .help = "add busy counts, throughput and latency"},
    {"check", NULL, SWITCH, AT(check), .help = "exit with status 1 on an overspend"},
    {"listen", "HOST:PORT", TEXT, AT(listen),
     .help = "beyond loopback, it needs a token (127.0.0.1:8090)"},
    {"html", "FILE", TEXT, AT(html), .help = "also write a report that needs no other file"},
    {"json", NULL, SWITCH, AT(json), .help = "print one JSON document"},
};

static bool takes(const command *command, const flag *flag)
{
    char word[32];
    snprintf(word, sizeof word, " %s ", flag->name);
    return strstr(command->flags, word) != NULL;
}

static void print_help(const command *command)
{
    printf("Usage: overspend %s %s%s[FLAG]...\n%s\n\n", command->name,
           command->argument ? command->argument : "", command->argument ? " " : "",
           command->summary);
    for (const flag *flag = FLAGS; flag < FLAGS + COUNT(FLAGS); flag++) {
        if (!takes(command, flag))
            continue;
        printf("  --%s %-*s %s", flag->name, 16 - (int)strlen(flag->name),
               flag->takes ? flag->takes : "", flag->help);
        printf(flag->type == NUMBER ? " (%s)\n" : "\n", DECIMAL(flag->fallback));
    }
}

static void add_items(const flag *flag, char *text, list *list)
{
    size_t before = list->count;
    for (char *item; (item = strsep(&text, ", ")) != NULL;) {
        if (list->count == MAX_LISTED)
            harness_fail("--%s takes %d values at most", flag->name, MAX_LISTED);
        if (*item != '\0')
            list->items[list->count++] = item;
    }
    if (list->count == before)
        harness_fail("--%s needs a value", flag->name);
}

static void apply(const flag *flag, char *text, options *options)
{
    void *field = (char *)options + flag->offset;
    if (flag->type == SWITCH)
        *(bool *)field = true;
    else if (flag->type == TEXT)
        *(const char **)field = text_trim(text);
    else if (flag->type == LIST)
        add_items(flag, text, field);
    else if (!text_to_whole(text_trim(text), flag->most, field) || *(int64_t *)field < flag->least)
        harness_fail("--%s takes a whole number from %s to %s", flag->name, DECIMAL(flag->least),
                     DECIMAL(flag->most));
}

void options_read(const command *command, int argc, char **argv, options *options)
{
    memset(options, 0, sizeof *options);
    struct option known[COUNT(FLAGS) + 2] = {{"help", no_argument, NULL, 'h'}};
    for (size_t i = 0, count = 1; i < COUNT(FLAGS); i++) {
        if (FLAGS[i].type == NUMBER)
            *(int64_t *)((char *)options + FLAGS[i].offset) = FLAGS[i].fallback;
        if (takes(command, &FLAGS[i]))
            known[count++] =
                (struct option){FLAGS[i].name, FLAGS[i].takes != NULL, NULL, FIRST_OPTION + (int)i};
    }

    for (int found; (found = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (found == 'h') {
            print_help(command);
            exit(0);
        }
        if (found < FIRST_OPTION)
            harness_fail("for the flags, run overspend %s --help", command->name);
        apply(&FLAGS[found - FIRST_OPTION], optarg, options);
    }
    if (command->argument != NULL && optind < argc)
        options->argument = argv[optind++];
    if (optind < argc)
        harness_fail("\"%s\" lacks its flag; see overspend %s --help", argv[optind], command->name);
    if (options->all && options->variants.count > 0)
        harness_fail("give --variant or --all, not both");
}

bool list_selects(const list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++) {
        if (strcasecmp(list->items[i], name) == 0)
            return true;
    }
    return list->count == 0;
}

void list_check(const list *chosen, const list *known, const char *what)
{
    for (size_t i = 0; i < chosen->count; i++) {
        if (list_selects(known, chosen->items[i]))
            continue;
        char names[MESSAGE_SIZE] = "";
        for (size_t k = 0; k < known->count; k++)
            text_append(names, sizeof names, "%s%s", k > 0 ? ", " : "", known->items[k]);
        harness_fail("unknown %s \"%s\"; choose from %s", what, chosen->items[i], names);
    }
}
