/* Depth first. A real process cannot be rewound, so each schedule is played from the start: the
 * choices of the last one, up to the deepest that still has an alternative. */
#include "lab/stepping/search.h"

#include "lab/stepping/play.h"
#include "lab/terminal.h"

#include <string.h>

enum { PROGRESS_EVERY = 500 };

typedef struct {
    move options[2 * MAX_REQUESTS];
    size_t count, taken;
} choice;

typedef struct {
    search *search;
    stage *stage;
    choice path[MAX_SCHEDULE_LENGTH];
    size_t depth;
} walk;

/* The requests are alike, so they may as well start in the order A, B, C. */
static void list_options(const walk *walk, size_t depth, choice *choice)
{
    int started = 0;
    int expiries = 0;
    for (size_t i = 0; i < depth; i++) {
        const move *move = &walk->path[i].options[walk->path[i].taken];
        started += move->request == started;
        expiries += move->verb == MOVE_EXPIRE;
    }
    choice->count = choice->taken = 0;
    for (int request = 0; request < walk->search->requests && request <= started; request++) {
        if (stage_can_move(walk->stage, request))
            choice->options[choice->count++] = (move){.verb = MOVE_STEP, .request = request};
        if (expiries < walk->search->expiries && stage_can_expire(walk->stage, request))
            choice->options[choice->count++] = (move){.verb = MOVE_EXPIRE, .request = request};
    }
}

static void keep_as_shortest(walk *walk)
{
    scenario *shortest = &walk->search->shortest;
    walk->search->found = true;
    shortest->move_count = walk->depth;
    for (size_t i = 0; i < walk->depth; i++)
        shortest->moves[i] = walk->path[i].options[walk->path[i].taken];
}

static void play_one_schedule(walk *walk)
{
    search *search = walk->search;
    size_t longest = search->found ? search->shortest.move_count - 1 : MAX_SCHEDULE_LENGTH;
    size_t depth = 0;
    for (; depth < longest && walk->stage->paid <= search->shortest.budget; depth++) {
        choice *choice = &walk->path[depth];
        if (depth >= walk->depth)
            list_options(walk, depth, choice);
        if (choice->count == 0)
            break;
        play_move(walk->stage, &choice->options[choice->taken], 0);
    }
    walk->depth = depth;
    if (walk->stage->paid > search->shortest.budget)
        keep_as_shortest(walk);
    else if (depth == MAX_SCHEDULE_LENGTH)
        search->complete = false;
}

static bool backtrack(walk *walk)
{
    const search *search = walk->search;
    if (search->found && walk->depth >= search->shortest.move_count)
        walk->depth = search->shortest.move_count - 1;
    for (; walk->depth > 0; walk->depth--) {
        choice *choice = &walk->path[walk->depth - 1];
        if (++choice->taken < choice->count)
            return true;
    }
    return false;
}

void search_run(search *search)
{
    scenario setting;
    scenario_init(&setting, "the shortest schedule", search->requests);
    /* The budget covers all the claims but one, so any lost update overspends. */
    setting.budget = setting.jine * (search->requests - 1);
    search->shortest = setting;
    search->complete = true;

    walk walk = {.search = search, .stage = stage_open(search->variant, &setting, 0)};
    for (;; stage_reset(walk.stage)) {
        play_one_schedule(&walk);
        if (++search->schedules % PROGRESS_EVERY == 0 && !search->quiet)
            terminal_progress("%s schedules tried", MONEY(search->schedules));
        if (!backtrack(&walk))
            break;
        if (search->schedules == search->max_schedules) {
            search->complete = false;
            break;
        }
    }
    stage_close(walk.stage);
    if (!search->quiet)
        terminal_end_progress();
    EXPLAIN(search->shortest.about, "The search found this against %s.", search->variant->name);
}

cJSON *search_to_json(const search *search, const history *replay)
{
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "variant", search->variant->name);
    cJSON_AddStringToObject(document, "verdict",
                            VERDICT_NAMES[search->found ? VERDICT_OVERSPENT : VERDICT_HELD]);
    json_put_whole(document, "schedules", search->schedules);
    json_put_whole(document, "requests", search->requests);
    json_put_whole(document, "expiries", search->expiries);
    cJSON_AddBoolToObject(document, "complete", search->complete);
    cJSON *schedule = cJSON_AddArrayToObject(document, "schedule");
    for (size_t i = 0; i < search->shortest.move_count; i++)
        cJSON_AddItemToArray(schedule, cJSON_CreateString(MOVE_TEXT(&search->shortest.moves[i])));
    if (replay != NULL)
        cJSON_AddItemToObject(document, "timeline", history_to_json(replay));
    return document;
}
