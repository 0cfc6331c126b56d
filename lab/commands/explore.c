/* overspend explore */
#include "lab/commands/commands.h"
#include "lab/stepping/play.h"
#include "lab/stepping/search.h"
#include "lab/terminal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SCHEDULES = 20000 };

static void save(const scenario *scenario, const char *path)
{
    FILE *file = fopen(path, "we");
    if (file != NULL)
        scenario_write(scenario, file);
    if (file == NULL || fclose(file) != 0)
        harness_fail("cannot write %s: %s", path, strerror(errno));
}

static void print_bounds(const search *search)
{
    terminal_paragraph(COLOUR_PLAIN,
                       "Tried %s schedule%s of %d requests, each on its own node, with %d lease "
                       "expir%s at most. No node was killed, and no server failed.",
                       MONEY(search->schedules), search->schedules > 1 ? "s" : "", search->requests,
                       search->expiries, search->expiries == 1 ? "y" : "ies");
    if (!search->complete)
        terminal_paragraph(COLOUR_YELLOW,
                           "That is not all of them: the search stops at %s schedules, and "
                           "each at %d moves.",
                           MONEY(search->max_schedules), MAX_SCHEDULE_LENGTH);
}

static void print_result(const search *search, const history *replay, const char *saved_as)
{
    if (replay == NULL) {
        terminal_print(COLOUR_GREEN, 0, "No overspend found for %s.", search->variant->name);
        putchar('\n');
        print_bounds(search);
        return;
    }
    history_print(replay);
    char moves[4 * MESSAGE_SIZE] = "";
    for (size_t i = 0; i < search->shortest.move_count; i++)
        text_append(moves, sizeof moves, "%s%s", i > 0 ? ", " : "",
                    MOVE_TEXT(&search->shortest.moves[i]));
    putchar('\n');
    terminal_paragraph(COLOUR_BOLD, "%zu moves: %s.", search->shortest.move_count, moves);
    print_bounds(search);
    if (saved_as != NULL)
        printf("Replay it: overspend scenario %s --variant %s\n", saved_as, search->variant->name);
}

int explore_command(const options *options)
{
    catalog catalog;
    search search = {.variant = catalog_open_one(&catalog, &options->variants),
                     .max_schedules = MAX_SCHEDULES,
                     .requests = (int)options->requests,
                     .expiries = (int)options->expiries};
    if (search.variant->skip_reason != NULL)
        harness_fail("%s", search.variant->skip_reason);
    search_run(&search);
    history *replay = search.found ? play_scenario(search.variant, &search.shortest) : NULL;
    if (search.found && options->save != NULL)
        save(&search.shortest, options->save);
    if (options->json)
        terminal_json(search_to_json(&search, replay));
    else
        print_result(&search, replay, options->save);
    free(replay);
    catalog_close(&catalog);
    return options->check && search.found;
}
