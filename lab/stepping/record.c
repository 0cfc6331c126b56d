#include "lab/stepping/record.h"

#include <stdarg.h>
#include <string.h>

/* Writes the present state into the events from `first` on. */
static void record_state(stage *stage, int first)
{
    request_set holders = 0;
    request_set stale_holders = 0;
    request_set ended = 0;
    bool in_server = false;
    for (int request = 0; request < MAX_REQUESTS; request++) {
        bool live = actor_is_live(&stage->actors[request]);
        ended |= live ? 0 : REQUEST_BIT(request);
        if (!(stage->granted & REQUEST_BIT(request)))
            continue;
        bool has_keys = keyspace_has_lock(&stage->keyspace, request);
        in_server |= has_keys;
        if (stage->lock_lost & REQUEST_BIT(request))
            stale_holders |= live ? REQUEST_BIT(request) : 0;
        else if (live || has_keys)
            holders |= REQUEST_BIT(request);
    }
    history *history = &stage->history;
    for (history_event *each = history->events + first; each < history->events + history->count;
         each++) {
        each->at_ms = each->at_ms != 0 ? each->at_ms : clock_ms();
        each->holders = holders;
        each->stale_holders = stale_holders;
        each->frozen = stage->frozen;
        each->ended = ended;
        each->lock_in_server = in_server;
        each->balance = stage->keyspace.balance;
        each->paid = stage->paid;
    }
}

static void record_trace(stage *stage, int request)
{
    for (const cJSON *traced; (traced = actor_take_event(&stage->actors[request])) != NULL;)
        history_add_traced(&stage->history, request, traced);
}

/* True if the request had been granted the lock, and had not lost it before. */
static bool mark_lock_lost(stage *stage, int request)
{
    bool held = stage->granted & ~stage->lock_lost & REQUEST_BIT(request);
    stage->lock_lost |= held ? REQUEST_BIT(request) : 0;
    stage->may_retry = ~0U;
    return held;
}

static void record_loss(stage *stage, event_kind kind, int request, int by)
{
    history_event *loss = history_add(&stage->history, kind, request);
    loss->by = by;
    if (kind == EVENT_DELETION)
        snprintf(loss->text, sizeof loss->text, "lock deleted by %c", REQUEST_NAME(by));
    else
        snprintf(loss->text, sizeof loss->text,
                 kind == EVENT_EXPIRY ? "lease ends" : "lock is lost");
    record_state(stage, stage->history.count - 1);
}

static bool repeats_an_approval(const stage *stage, int request)
{
    const char *id = json_text(stage->actors[request].claim.json, "id");
    for (int other = 0; other < MAX_REQUESTS; other++) {
        const actor *actor = &stage->actors[other];
        if (other != request && actor->state == ACTOR_ANSWERED &&
            strcmp(json_text(actor->claim.json, "id"), id) == 0)
            return true;
    }
    return false;
}

static void record_answer(stage *stage, int request)
{
    const actor *actor = &stage->actors[request];
    history_event *answer = history_add(&stage->history, EVENT_ANSWER, request);
    history *history = &stage->history;
    bool approved = claim_answer(&actor->claim) == ANSWER_APPROVED;
    bool replayed = approved && repeats_an_approval(stage, request);
    snprintf(answer->text, sizeof answer->text, "%s%s%s", actor->code,
             replayed ? " (replayed)" : "",
             history->scenario->lost_reply && request == 0 ? ", but the reply is lost" : "");
    if (approved && !replayed) {
        request_set claim = REQUEST_BIT(scenario_claimant(history->scenario, request));
        history->approved += history->scenario->jine;
        history->paid_twice |= (stage->claims_paid & claim) != 0;
        stage->claims_paid |= claim;
    }
    record_state(stage, stage->history.count - 1);
}

static bool was_just_granted(const actor *actor)
{
    return actor->state == ACTOR_PAUSED && !actor_is_before(actor, "acquire");
}

void record_step(stage *stage, int request, const char *phase)
{
    const actor *actor = &stage->actors[request];
    bool acquiring = strcmp(phase, "acquire") == 0;
    bool granted = acquiring && was_just_granted(actor);
    int64_t paid_before = stage->keyspace.paid;
    lock_change changes[MAX_REQUESTS];
    keyspace_refresh(&stage->keyspace, acquiring ? request : NO_REQUEST, granted, changes);

    stage->granted |= granted ? REQUEST_BIT(request) : 0;
    stage->may_retry =
        strcmp(phase, "release") == 0 ? ~0U : stage->may_retry & ~REQUEST_BIT(request);
    stage->paid += stage->keyspace.paid - paid_before;
    bool lost[MAX_REQUESTS];
    for (int each = 0; each < MAX_REQUESTS; each++) {
        if (changes[each] == LOCK_DELETED_OR_EXPIRED)
            changes[each] = each == request ? LOCK_DELETED : LOCK_EXPIRED;
        bool released = changes[each] == LOCK_DELETED && each == request;
        lost[each] = changes[each] != LOCK_UNCHANGED && !released && mark_lock_lost(stage, each);
        stage->invalid_run |= changes[each] == LOCK_EXPIRED;
    }

    int first = stage->history.count;
    record_trace(stage, request);
    record_state(stage, first);
    for (int each = 0; each < MAX_REQUESTS; each++) {
        if (lost[each])
            record_loss(stage, changes[each] == LOCK_EXPIRED ? EVENT_EXPIRY : EVENT_DELETION, each,
                        request);
    }
    if (actor->state == ACTOR_ANSWERED)
        record_answer(stage, request);
    /* A short lease also shortens sessions and timeouts, which a busy machine can exceed. */
    if (acquiring && (stage->short_leased & REQUEST_BIT(request)) && !stage->had_fault)
        stage->invalid_run |= strcmp(actor->code, "unavailable") == 0;
}

void record_time_passing(stage *stage, request_set expected)
{
    int first = stage->history.count;
    for (int request = 0; request < MAX_REQUESTS; request++) {
        if (actor_is_live(&stage->actors[request]) &&
            (stage->short_leased & ~stage->frozen & REQUEST_BIT(request))) {
            actor_poll(&stage->actors[request]);
            record_trace(stage, request);
        }
    }
    record_state(stage, first);

    lock_change changes[MAX_REQUESTS];
    keyspace_refresh(&stage->keyspace, NO_REQUEST, false, changes);
    for (int request = 0; request < MAX_REQUESTS; request++) {
        stage->invalid_run |=
            changes[request] != LOCK_UNCHANGED && !(expected & REQUEST_BIT(request));
        stage->had_fault |= changes[request] != LOCK_UNCHANGED;
        if (changes[request] != LOCK_UNCHANGED && mark_lock_lost(stage, request))
            record_loss(stage, EVENT_EXPIRY, request, NO_REQUEST);
    }
}

void record_outage(stage *stage, const char *text)
{
    int64_t paid_before = stage->keyspace.paid;
    lock_change changes[MAX_REQUESTS];
    keyspace_refresh(&stage->keyspace, NO_REQUEST, false, changes);
    /* A payment that the server forgot still counts if its client was told of it. */
    int64_t remembered = stage->paid - (paid_before - stage->keyspace.paid);
    stage->paid = remembered > stage->history.approved ? remembered : stage->history.approved;
    record_fault(stage, NO_REQUEST, "%s", text);
    for (int request = 0; request < MAX_REQUESTS; request++) {
        if (changes[request] != LOCK_UNCHANGED && mark_lock_lost(stage, request))
            record_loss(stage, EVENT_OUTAGE, request, NO_REQUEST);
    }
}

void record_fault(stage *stage, int request, const char *format, ...)
{
    stage->had_fault = true;
    history_event *fault = history_add(&stage->history, EVENT_FAULT, request);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault->text, sizeof fault->text, format, arguments);
    va_end(arguments);
    record_state(stage, stage->history.count - 1);
}
