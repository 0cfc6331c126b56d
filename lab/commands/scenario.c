/* overspend scenario */
#include "lab/commands/commands.h"
#include "lab/page/report.h"
#include "lab/scenarios/library.h"
#include "lab/stepping/play.h"
#include "lab/terminal.h"

#include <stdlib.h>

static int print_source(const char *name)
{
    list_check(&(list){{name}, 1}, library_names(), "scenario");
    return fputs(library_text(name), stdout) == EOF;
}

static _Noreturn void ask_for_a_name(void)
{
    char names[MESSAGE_SIZE] = "";
    for (size_t i = 0; i < library_names()->count; i++)
        text_append(names, sizeof names, "%s, ", library_names()->items[i]);
    harness_fail("name a scenario: %sor the path of a file", names);
}

int scenario_command(const options *options)
{
    if (options->argument == NULL)
        ask_for_a_name();
    if (options->print)
        return print_source(options->argument);
    scenario scenario;
    library_load(options->argument, &scenario);
    scenario.min_replicas |= options->min_replicas;
    catalog catalog;
    history *history = play_scenario(catalog_open_one(&catalog, &options->variants), &scenario);
    if (options->json)
        terminal_json(history_to_json(history));
    else
        history_print(history);
    if (options->html != NULL)
        report_write(options->html, "scenario", history_to_json(history), &catalog);
    free(history);
    catalog_close(&catalog);
    return 0;
}
