/* The Break it view. The page sends all of its moves each time. If they continue the moves played
 * so far, only the new ones are played. Otherwise the stage is reset and all are played, which is
 * how undo works. */
#include "lab/page/api.h"
#include "lab/stepping/moves.h"
#include "lab/stepping/play.h"

#include <string.h>

static const char *const STATES[] = {"parked", "blocked", "answered", "gone"};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static stage *current;
static scenario played;
static bool finished;

static bool read_scenario(const cJSON *request, scenario *wanted, char *error)
{
    int64_t requests = json_whole(request, "requests");
    if (requests < 2 || requests > MAX_REQUESTS)
        return FAIL(error, "requests must be 2 or 3");
    char text[(MAX_MOVES + 1) * MOVE_TEXT_SIZE] = "";
    const cJSON *move;
    cJSON_ArrayForEach (move, cJSON_GetObjectItem(request, "moves"))
        text_append(text, sizeof text, "%.20s\n", cJSON_IsString(move) ? move->valuestring : "?");
    if (!scenario_parse("your schedule", text, wanted, error))
        return false;
    for (size_t i = 0; i < wanted->move_count; i++) {
        verb verb = wanted->moves[i].verb;
        if (verb != MOVE_STEP && verb != MOVE_EXPIRE && verb != MOVE_KILL)
            return FAIL(error, "the moves here are step, expire and kill");
    }
    if (wanted->requests > requests || wanted->one_node || wanted->lost_reply || wanted->keyed ||
        wanted->min_replicas > 0)
        return FAIL(error, "a move names a request that is not on the stage");
    wanted->requests = (int)requests;
    /* By default the budget is one claim short. A schedule from the search brings its own. */
    int64_t budget = json_whole(request, "budget");
    bool has_budget = budget > 0 && budget < wanted->jine * requests;
    wanted->budget = has_budget ? budget : wanted->jine * (requests - 1);
    return true;
}

static bool continues(const scenario *wanted)
{
    for (size_t i = 0; i < played.move_count; i++) {
        if (i == wanted->move_count || wanted->moves[i].verb != played.moves[i].verb ||
            wanted->moves[i].request != played.moves[i].request)
            return false;
    }
    return !finished && wanted->jine == played.jine && wanted->budget == played.budget;
}

static void bring_to(const variant_row *variant, const scenario *wanted)
{
    if (current != NULL &&
        (current->history.variant != variant || played.requests != wanted->requests)) {
        stage_close(current);
        current = NULL;
    }
    bool goes_on = current != NULL && continues(wanted);
    size_t next = goes_on ? played.move_count : 0;
    played = *wanted;
    if (current == NULL)
        current = play_open_stage(variant, &played);
    if (!goes_on)
        stage_reset(current, &played, NO_REQUESTS, 0);
    for (; next < played.move_count; next++)
        moves_play(current, &played.moves[next], 0);
}

static cJSON *describe_actor(int request)
{
    const actor *actor = &current->actors[request];
    bool live = actor_is_live(actor);
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "name", (char[]){REQUEST_NAME(request), '\0'});
    cJSON_AddStringToObject(object, "state", STATES[actor->state]);
    cJSON_AddStringToObject(object, "code", actor->state == ACTOR_ANSWERED ? actor->code : "");
    cJSON_AddBoolToObject(object, "can_step", live && !actor->waits_in_server);
    cJSON_AddBoolToObject(object, "can_expire", stage_can_expire(current, request));
    cJSON_AddBoolToObject(object, "can_kill", live);
    if (!live) {
        cJSON_AddNullToObject(object, "next");
        return object;
    }
    char text[SHORT_TEXT_SIZE];
    history_shorten_command(&current->history, actor->next_step, request, text);
    cJSON *next = cJSON_AddObjectToObject(object, "next");
    cJSON_AddStringToObject(next, "phase", actor->next_phase);
    cJSON_AddStringToObject(next, "text", text);
    cJSON_AddStringToObject(next, "command", actor->next_step);
    return object;
}

static cJSON *describe_stage(void)
{
    cJSON *document = history_to_json(&current->history);
    cJSON_AddBoolToObject(document, "finished", finished);
    json_put_whole(document, "spent", current->run.paid);
    cJSON *actors = cJSON_AddArrayToObject(document, "actors");
    for (int request = 0; request < played.requests; request++)
        cJSON_AddItemToArray(actors, describe_actor(request));
    return document;
}

static bool anyone_is_live(void)
{
    for (int request = 0; request < played.requests; request++) {
        if (actor_is_live(&current->actors[request]))
            return true;
    }
    return false;
}

cJSON *api_stage(const catalog *catalog, const cJSON *request, char *error)
{
    const variant_row *variant =
        api_runnable_variant(catalog, json_text(request, "variant"), error);
    scenario wanted;
    if (variant == NULL || !read_scenario(request, &wanted, error))
        return NULL;
    pthread_mutex_lock(&mutex);
    bring_to(variant, &wanted);
    finished = cJSON_IsTrue(cJSON_GetObjectItem(request, "finish")) || !anyone_is_live();
    if (finished)
        play_to_the_end(current);
    cJSON *document = describe_stage();
    pthread_mutex_unlock(&mutex);
    return document;
}
