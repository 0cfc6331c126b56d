#include "lab/options.h"

#include "common/command_line.h"
#include "lab/processes/harness.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

/* Adds the items, which commas or spaces separate. They live until the program ends. */
static bool parse_list(const char *text, void *field, char *error)
{
    list *list = field;
    size_t before = list->count;
    for (text += strspn(text, ", "); *text != '\0'; text += strspn(text, ", ")) {
        if (list->count == MAX_LISTED)
            return FAIL(error, "it takes %d values at most", MAX_LISTED);
        size_t length = strcspn(text, ", ");
        list->items[list->count++] = memcpy(harness_allocate(length + 1, 1), text, length);
        text += length;
    }
    return list->count > before || FAIL(error, "it needs a value");
}

static bool parse_header(const char *text, void *field, char *error)
{
    list *headers = field;
    if (strchr(text, ':') == NULL || strpbrk(text, "\r\n") != NULL)
        return FAIL(error, "write it on one line, as 'Name: value'");
    if (headers->count == MAX_LISTED)
        return FAIL(error, "it takes %d values at most", MAX_LISTED);
    headers->items[headers->count++] = text;
    return true;
}

static bool parse_language(const char *text, void *field, char *error)
{
    return language_find(text, field) || FAIL(error, "choose en or zh");
}

#define AT(field) offsetof(options, field)
static const flag FLAGS[] = {
    {"variant", "A,B", FLAG_CUSTOM, AT(variants), "which variants", .parse = parse_list},
    {"all", NULL, FLAG_SWITCH, AT(all), .help = "also the variants that the plain demo leaves out"},
    {"condition", "A,B", FLAG_CUSTOM, AT(conditions), "normal, slow, frozen, crash",
     .parse = parse_list},
    {"scenario", "A,B", FLAG_CUSTOM, AT(scenarios), "which scenarios, by name or path",
     .parse = parse_list},
    {"store", "NAME", FLAG_TEXT, AT(store), "where the budget is: redis or postgres",
     .default_value = "redis"},
    {"url", "URL", FLAG_CUSTOM, AT(urls), "the endpoint, on this machine; repeat for each node",
     .parse = parse_list},
    {"redis", "URL", FLAG_TEXT, AT(redis),
     .help = "seed the account in this Redis, instead of by PUT"},
    {"nodes", "N", FLAG_NUMBER, AT(nodes), "service processes", "2", .min = 1, .max = 8},
    {"clients", "N", FLAG_NUMBER, AT(clients), "claims in flight at once", "64", .min = 1,
     .max = 1000},
    {"port", "N", FLAG_NUMBER, AT(port), "of the first node; 0 picks free ports", "8080", .min = 0,
     .max = 65533},
    {"host", "H", FLAG_TEXT, AT(host), .help = "where the nodes listen (127.0.0.1)"},
    {"requests", "N", FLAG_NUMBER, AT(requests),
     "claims to interleave: 2 or 3 (explore: 2, check: 3)", NULL, .min = 2, .max = 3},
    {"expiries", "N", FLAG_NUMBER, AT(expiries), "leases that may end in one schedule", "1",
     .min = 0, .max = 3},
    {"kills", "N", FLAG_NUMBER, AT(kills), "nodes that may be killed in one schedule", "0",
     .min = 0, .max = 2},
    {"one-node", NULL, FLAG_SWITCH, AT(one_node), .help = "put all requests on one node"},
    {"every-order", NULL, FLAG_SWITCH, AT(every_order),
     .help = "also try the orders that cannot differ"},
    {"key", "KEY", FLAG_TEXT, AT(key), "where the program keeps the balance",
     .default_value = "6602"},
    {"jine", "N", FLAG_NUMBER, AT(jine), "what one request takes from it", "100", .min = 1,
     .max = MAX_LAB_JINE},
    {"request", "'POST /path'", FLAG_TEXT, AT(request),
     .help = "the program is a service, and gets this"},
    {"body", "JSON", FLAG_TEXT, AT(body), .help = "of that request; by default, kmcode and jine"},
    {"header", "'Name: value'", FLAG_CUSTOM, AT(headers), "of that request; may be repeated",
     .parse = parse_header},
    {"approved", "TEXT", FLAG_TEXT, AT(approved), .help = "what only an approval contains"},
    {"setup", "FILE", FLAG_TEXT, AT(setup),
     .help = "Redis commands, or SQL, that each schedule starts from"},
    {"balance", "SQL", FLAG_TEXT, AT(balance),
     .help = "the query that reads it from your own tables"},
    {"min-replicas", "N", FLAG_NUMBER, AT(min_replicas), "1: the nodes wait for the replica", "0",
     .min = 0, .max = 1},
    {"save", "FILE", FLAG_TEXT, AT(save), .help = "write what it finds as a scenario"},
    {"print", NULL, FLAG_SWITCH, AT(print), .help = "print a built-in scenario's text, to copy"},
    {"details", NULL, FLAG_SWITCH, AT(details), .help = "add busy counts, throughput and latency"},
    {"check", NULL, FLAG_SWITCH, AT(check), .help = "exit with status 1 on a failure"},
    {"listen", "HOST:PORT", FLAG_TEXT, AT(listen),
     .help = "beyond loopback, it needs a token (127.0.0.1:8090)"},
    {"html", "FILE", FLAG_TEXT, AT(html), .help = "also write a report that needs no other file"},
    {"json", NULL, FLAG_SWITCH, AT(json), .help = "print one JSON document"},
    {"lang", "en|zh", FLAG_CUSTOM, AT(language), "English or 简体中文; by default from the locale",
     .parse = parse_language},
};

static bool takes_a_program(const command *command)
{
    return strstr(command->flags, " setup ") != NULL;
}

static void print_help(const command_line *line)
{
    const command *command = line->help_context;
    printf("Usage: overspend %s %s%s[FLAG]...%s\n%s\n\n", command->name,
           command->argument ? command->argument : "", command->argument ? " " : "",
           takes_a_program(command) ? " [-- COMMAND...]" : "", command->summary);
    command_line_print_flags(line, 20);
    if (takes_a_program(command))
        puts(
            "\nCOMMAND runs your own program. It gets REDIS_URL, REDIS_HOST, REDIS_PORT, PORT and\n"
            "LEASE_MS, and may use {redis}, {port}, {lease_ms} and {n} in its arguments. With\n"
            "--store postgres it also gets DATABASE_URL, PGHOST, PGPORT, PGUSER, PGDATABASE and\n"
            "{postgres}, and the table budgets(kmcode, balance).");
}

static void take_argument(const command *command, char *argument, options *options)
{
    if (command->argument == NULL || options->argument != NULL)
        harness_fail("\"%s\" lacks its flag%s; see overspend %s --help",
                     command_line_redact(argument),
                     takes_a_program(command) ? ", or the -- before a program" : "", command->name);
    options->argument = argument;
}

void options_read(const command *command, int argc, char **argv, options *options)
{
    const command_line line = {
        .program = "overspend",
        .subcommand = command->name,
        .flags = FLAGS,
        .flag_count = COUNT(FLAGS),
        .only_flags = JOINED(MESSAGE_SIZE, command->flags, "lang "),
        .takes_operands = true,
        .print_help = print_help,
        .help_context = command,
    };
    memset(options, 0, sizeof *options);
    options->argv = (string_list)argv;
    options->language = language_of_locale();
    operands operands = command_line_read(&line, argc, argv, options);
    language_set_default(options->language);
    for (size_t i = 0; i < operands.argument_count; i++)
        take_argument(command, operands.arguments[i], options);
    /* A file name that starts with "-" can be given after "--" too, where no program is. */
    char **rest = operands.command;
    bool lacks_argument = command->argument != NULL && options->argument == NULL;
    while (*rest != NULL && (!takes_a_program(command) || lacks_argument)) {
        take_argument(command, *rest++, options);
        lacks_argument = false;
    }
    options->command = *rest != NULL ? (string_list)rest : NULL;
    if (options->all && options->variants.count > 0)
        harness_fail("give --variant or --all, not both");
    options->admin_token = command_line_variable("REIMBURSED_ADMIN_TOKEN");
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
