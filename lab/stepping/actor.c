/* Sends one claim (a POST /reimbursement) to a node, and steps it through the node's lab API. */
#include "lab/stepping/actor.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { MAX_POLLS = 6 };

static void end(actor *actor, actor_state state)
{
    http_await(&actor->claim);
    actor->state = state;
    actor->next_phase[0] = actor->next_step[0] = '\0';
    snprintf(actor->code, sizeof actor->code, "%s", json_text(actor->claim.json, "code"));
}

static bool is_paused_or_done(const http_call *trace)
{
    return trace->status == 200 && strcmp(json_text(trace->json, "state"), "running") != 0;
}

static void control_trace(actor *actor, const char *method, const char *action)
{
    http_call *control = &actor->control;
    const char *url = FORMAT("%s/lab/traces/%s", actor->node->url, actor->trace);
    http_ask(control, method, FORMAT("%s%s", url, action), *action != '\0' ? "" : NULL);
    for (int polls = 0; !is_paused_or_done(control); polls++) {
        if (polls == MAX_POLLS || control->status == 0)
            harness_fail(
                "a claim neither finished nor came to its next step. Has its lock crashed the "
                "node, or does it wait without wait_a_while? %s",
                control->text);
        http_ask(control, "GET", url, NULL);
    }

    const char *state = json_text(control->json, "state");
    if (strcmp(state, "done") == 0) {
        end(actor, ACTOR_ANSWERED);
        return;
    }
    const cJSON *next = cJSON_GetObjectItem(control->json, "next");
    actor->state = strcmp(state, "blocked") == 0 ? ACTOR_BLOCKED : ACTOR_PAUSED;
    snprintf(actor->next_phase, sizeof actor->next_phase, "%s", json_text(next, "phase"));
    snprintf(actor->next_step, sizeof actor->next_step, "%s", json_text(next, "step"));
}

void actor_start(actor *actor, const process *node, const char *body, const char *key)
{
    static atomic_int count;
    actor->node = node;
    actor->events_taken = 0;
    actor->code[0] = '\0';
    snprintf(actor->trace, sizeof actor->trace, "claim-%d", ++count);
    http_prepare(&actor->claim, "POST", FORMAT("%s/reimbursement", node->url), body,
                 ARGV(FORMAT("Lab-Trace: %s", actor->trace), "Lab-Step: 1",
                      key != NULL ? FORMAT("Idempotency-Key: %s", key) : NULL));
    http_start(&actor->claim);
    actor_poll(actor);
}

void actor_step(actor *actor)
{
    control_trace(actor, "POST", "/step");
}

void actor_poll(actor *actor)
{
    control_trace(actor, "GET", "");
}

const cJSON *actor_take_event(actor *actor)
{
    const cJSON *events = cJSON_GetObjectItem(actor->control.json, "events");
    const cJSON *event = cJSON_GetArrayItem(events, actor->events_taken);
    actor->events_taken += event != NULL;
    return event;
}

bool actor_is_live(const actor *actor)
{
    return actor->node != NULL && (actor->state == ACTOR_PAUSED || actor->state == ACTOR_BLOCKED);
}

bool actor_is_before(const actor *actor, const char *phase)
{
    return strcmp(actor->next_phase, phase) == 0;
}

void actor_abandon(actor *actor)
{
    if (!actor_is_live(actor))
        return;
    control_trace(actor, "DELETE", "");
    actor->state = ACTOR_GONE;
}

void actor_on_node_killed(actor *actor)
{
    if (actor_is_live(actor))
        end(actor, ACTOR_GONE);
}

void actor_close(actor *actor)
{
    http_close(&actor->claim);
    http_close(&actor->control);
}
