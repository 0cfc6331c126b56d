#include "lab/judging/history.h"

#include "lab/processes/harness.h"

#include <string.h>
#include <uuid/uuid.h>

static const char *const KINDS[] = {"step",   "renewal", "answer",  "fault",
                                    "expiry", "outage",  "deletion"};

history_event *history_add(history *history, event_kind kind, int request)
{
    if (history->count == MAX_EVENTS)
        harness_fail("the schedule passed %d steps. Does the lock retry without wait_a_while?",
                     MAX_EVENTS);
    history_event *added = &history->events[history->count++];
    *added = (history_event){.kind = kind, .request = request, .by = NO_REQUEST};
    return added;
}

static bool starts_with_uuid(const char *text, char uuid[UUID_STR_LEN])
{
    snprintf(uuid, UUID_STR_LEN, "%s", text);
    return uuid_parse(uuid, (uuid_t){0}) == 0;
}

/* An id belongs to the request that first sent it. */
static int owner_of(const history *history, const char *id, int sender)
{
    for (int i = 0; i < history->count; i++) {
        if (strstr(history->events[i].command, id) != NULL)
            return history->events[i].request;
    }
    return sender;
}

void history_shorten_command(const history *history, const char *command, int request,
                             char text[SHORT_TEXT_SIZE])
{
    static const char MULTI[] = "MULTI; ";
    static const char EVAL[] = "EVAL ";
    size_t length = strlen(command);
    if (strncmp(command, MULTI, strlen(MULTI)) == 0)
        length = strcspn(command += strlen(MULTI), ";");
    else if (strncmp(command, EVAL, strlen(EVAL)) == 0)
        length = strlen(EVAL) + strcspn(command + strlen(EVAL), " ");

    text[0] = '\0';
    for (const char *at = command; at < command + length;) {
        char id[SHORT_TEXT_SIZE];
        if (starts_with_uuid(at, id)) {
            size_t size = UUID_STR_LEN - 1 + strspn(at + UUID_STR_LEN - 1, ":0123456789");
            snprintf(id, sizeof id, "%.*s", (int)size, at);
            text_append(text, SHORT_TEXT_SIZE, "id-%c",
                        REQUEST_NAME(owner_of(history, id, request)));
            at += size;
        } else {
            text_append(text, SHORT_TEXT_SIZE, "%c", *at++);
        }
    }
}

void history_add_traced(history *history, int request, const cJSON *traced)
{
    const char *phase = json_text(traced, "phase");
    const char *command = json_text(traced, "step");
    history_event *added =
        history_add(history, strcmp(phase, "renew") == 0 ? EVENT_RENEWAL : EVENT_STEP, request);
    added->at_ms = json_whole(traced, "at_us") / 1000;
    text_append(added->phase, sizeof added->phase, "%s", phase);
    text_append(added->command, sizeof added->command, "%s", command);
    history_shorten_command(history, command, request, added->text);
    history_shorten_command(history, json_text(traced, "reply"), request, added->reply);
    /* Keep only the first word of two long replies: a transaction's, because only its first command
     * is shown, and "replayed", which is followed by the stored approval. */
    bool transaction = strncmp(command, "MULTI", strlen("MULTI")) == 0 && added->reply[0] != '(';
    if (transaction || strncmp(added->reply, "replayed ", strlen("replayed ")) == 0)
        added->reply[strcspn(added->reply, " ")] = '\0';
}

int64_t history_overspent(const history *history)
{
    int64_t beyond = history->approved - history->scenario->budget;
    if (beyond > 0)
        return beyond;
    return history->paid_twice ? history->scenario->jine : 0;
}

static void add_request(cJSON *object, const char *name, int request)
{
    if (request == NO_REQUEST)
        cJSON_AddNullToObject(object, name);
    else
        cJSON_AddStringToObject(object, name, (char[]){REQUEST_NAME(request), '\0'});
}

static void add_set(cJSON *object, const char *name, request_set set)
{
    cJSON *array = cJSON_AddArrayToObject(object, name);
    for (int request = 0; request < MAX_REQUESTS; request++) {
        if (set & REQUEST_BIT(request))
            cJSON_AddItemToArray(array, cJSON_CreateString((char[]){REQUEST_NAME(request), '\0'}));
    }
}

static cJSON *event_to_json(const history *history, int index)
{
    const history_event *event = &history->events[index];
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "kind", KINDS[event->kind]);
    add_request(object, "request", event->request);
    json_put_whole(object, "at_ms", event->at_ms - history->events[0].at_ms);
    cJSON_AddStringToObject(object, "phase", event->phase);
    cJSON_AddStringToObject(object, "text", event->text);
    cJSON_AddStringToObject(object, "reply", event->reply);
    cJSON_AddStringToObject(object, "command", event->command);
    add_set(object, "holders", event->holders);
    add_set(object, "deluded", event->stale_holders);
    add_set(object, "frozen", event->frozen);
    add_set(object, "ended", event->ended & (REQUEST_BIT(history->scenario->requests) - 1));
    json_put_whole(object, "balance", event->balance);
    json_put_whole(object, "paid", event->paid);
    if (index == history->wrong_at || index == history->cause_at)
        cJSON_AddStringToObject(object, "mark", index == history->wrong_at ? "wrong" : "cause");
    return object;
}

cJSON *history_to_json(const history *history)
{
    const scenario *scenario = history->scenario;
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "scenario", scenario->name);
    cJSON_AddStringToObject(document, "variant", history->variant->name);
    cJSON_AddStringToObject(document, "verdict", VERDICT_NAMES[history->verdict]);
    cJSON_AddStringToObject(document, "about", scenario->about);
    cJSON_AddStringToObject(document, "why", history->why);
    json_put_whole(document, "granted", scenario->budget);
    json_put_whole(document, "jine", scenario->jine);
    json_put_whole(document, "paid", history->approved);
    json_put_whole(document, "overspent", history_overspent(history));
    cJSON_AddBoolToObject(document, "paid_twice", history->paid_twice);
    json_put_whole(document, "short_lease_ms", history->short_lease_ms);
    json_put_whole(document, "replays", history->replays);
    add_set(document, "requests", REQUEST_BIT(scenario->requests) - 1);
    cJSON *events = cJSON_AddArrayToObject(document, "events");
    for (int i = 0; i < history->count; i++)
        cJSON_AddItemToArray(events, event_to_json(history, i));
    return document;
}
