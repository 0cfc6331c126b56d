/* Says why a schedule ended as it did. It reads only the events, so it can explain any lock.
 * People count steps from 1, so each index is printed plus one. */
#include "lab/judging/history.h"
#include "lab/terminal.h"

#include <string.h>

#define SAY(history, ...) text_append((history)->why, sizeof((history)->why), __VA_ARGS__)

static bool is_step(const history_event *event, const char *phase)
{
    return event->kind == EVENT_STEP && strcmp(event->phase, phase) == 0;
}

static bool pays(const history *history, int index)
{
    return history->events[index].paid > (index > 0 ? history->events[index - 1].paid : 0);
}

static char name_at(const history *history, int index)
{
    return REQUEST_NAME(history->events[index].request);
}

static int last_step(const history *history, int request, const char *phase, int before)
{
    while (--before >= 0) {
        if (history->events[before].request == request && is_step(&history->events[before], phase))
            break;
    }
    return before;
}

/* The first event before `before` at which one of these requests lost its lock. */
static int first_loss(const history *history, request_set requests, int before)
{
    for (int i = 0; i < before; i++) {
        const history_event *event = &history->events[i];
        if (event->kind >= EVENT_EXPIRY && (requests & REQUEST_BIT(event->request)))
            return i;
    }
    return NO_EVENT;
}

static void say_loss(history *history, int index)
{
    const history_event *loss = &history->events[index];
    char name = REQUEST_NAME(loss->request);
    if (loss->kind == EVENT_EXPIRY) {
        SAY(history, "%c's lease ended at step %d%s", name, index + 1,
            loss->frozen & REQUEST_BIT(loss->request) ? ", while its node was frozen" : "");
        return;
    }
    if (loss->kind == EVENT_OUTAGE) {
        SAY(history, "%c's lock was lost with a server at step %d", name, index + 1);
        return;
    }
    int deletion = last_step(history, loss->by, "release", index);
    int check = last_step(history, loss->by, "release", deletion);
    int own_loss = first_loss(history, REQUEST_BIT(loss->by), index);
    if (check != NO_EVENT && check < own_loss)
        SAY(history,
            "%c saw at step %d that the lock was its own, but lost it at step %d, and so "
            "deleted %c's lock at step %d",
            REQUEST_NAME(loss->by), check + 1, own_loss + 1, name, index);
    else if (own_loss != NO_EVENT)
        SAY(history,
            "%c had lost the lock at step %d, and its late release deleted %c's lock at "
            "step %d",
            REQUEST_NAME(loss->by), own_loss + 1, name, index);
    else
        SAY(history, "%c removed %c's lock at step %d", REQUEST_NAME(loss->by), name, index);
}

/* The earliest acquire step before `granted` at which the request found nobody holding the lock. */
static int first_check_of_free_lock(const history *history, int request, int granted)
{
    int look = NO_EVENT;
    for (int i = granted; (i = last_step(history, request, "acquire", i)) != NO_EVENT;)
        look = history->events[i].holders == 0 ? i : look;
    return look;
}

static void say_why_both_held_the_lock(history *history, int one, int other)
{
    request_set both = REQUEST_BIT(one) | REQUEST_BIT(other);
    int loss = first_loss(history, both, history->wrong_at);
    if (loss != NO_EVENT) {
        const history_event *event = &history->events[loss];
        history->cause_at = event->kind == EVENT_DELETION ? loss - 1 : loss;
        say_loss(history, loss);
        SAY(history, ". That let %c in, and nothing told %c.",
            REQUEST_NAME(event->request == one ? other : one), REQUEST_NAME(event->request));
        return;
    }
    for (int i = 0; i < history->wrong_at; i++) {
        const history_event *event = &history->events[i];
        if ((event->holders & both) != both)
            continue;
        history->cause_at = i;
        SAY(history, "At step %d, %c was granted the lock while %c held it", i + 1,
            name_at(history, i), REQUEST_NAME(event->request == one ? other : one));
        int look = first_check_of_free_lock(history, event->request, i);
        if (!event->lock_in_server)
            SAY(history, ": the lock is in no server that they share.");
        else if (look != NO_EVENT)
            SAY(history, ": it went by what it had seen at step %d.", look + 1);
        else
            SAY(history, ".");
        return;
    }
    SAY(history, "Nothing kept the two claims apart.");
}

/* A stale write is a payment by a request since whose read another has been paid. */
static bool explain_stale_write(history *history)
{
    for (int write = 0; write < history->count; write++) {
        int writer = history->events[write].request;
        int read = pays(history, write) ? last_step(history, writer, "read", write) : NO_EVENT;
        for (int between = read + 1; read != NO_EVENT && between < write; between++) {
            if (!pays(history, between))
                continue;
            history->wrong_at = write;
            SAY(history,
                "%c read a balance of %s at step %d and wrote from it at step %d, though "
                "%c was paid in between. ",
                REQUEST_NAME(writer), MONEY(history->events[read].balance), read + 1, write + 1,
                name_at(history, between));
            say_why_both_held_the_lock(history, writer, history->events[between].request);
            return true;
        }
    }
    return false;
}

static void explain_double_payment(history *history)
{
    for (int i = 0; i < history->count; i++) {
        if (pays(history, i) &&
            scenario_claimant(history->scenario, history->events[i].request) == 0)
            *(history->cause_at == NO_EVENT ? &history->cause_at : &history->wrong_at) = i;
    }
    SAY(history,
        "One claim was paid twice, at steps %d and %d. B was A's retry, and the service had no way "
        "to know.",
        history->cause_at + 1, history->wrong_at + 1);
}

static void explain_overspend(history *history)
{
    if (history->paid_twice) {
        explain_double_payment(history);
        return;
    }
    if (explain_stale_write(history))
        return;
    for (int i = history->count - 1; i >= 0; i--) {
        if (history->events[i].paid > history->scenario->budget)
            history->wrong_at = i;
    }
    for (int i = 1; i < history->wrong_at; i++) {
        if (history->events[i].kind == EVENT_FAULT &&
            history->events[i].balance > history->events[i - 1].balance) {
            history->cause_at = i;
            SAY(history,
                "The replica never got an approved payment, so at step %d the balance went back to "
                "%s. No lock can prevent that. ",
                i + 1, MONEY(history->events[i].balance));
        }
    }
    SAY(history, "The payment at step %d went beyond the budget.", history->wrong_at + 1);
}

static void explain_stuck(history *history)
{
    request_set holders = history->count > 0 ? history->events[history->count - 1].holders : 0;
    for (int i = 0; i < history->count && history->wrong_at == NO_EVENT; i++) {
        if (!(holders & history->events[i].ended))
            continue;
        history->wrong_at = i;
        SAY(history, "%c ended at step %d with the lock still taken, and the lock has no lease. ",
            name_at(history, i), i + 1);
    }
    SAY(history, "Every request has ended and every lease has passed, yet a fresh claim cannot "
                 "acquire.");
}

typedef bool event_test(const history *history, int index);

static int find_event(const history *history, int from, event_test *wanted)
{
    for (int i = from; i < history->count; i++) {
        if (wanted(history, i))
            return i;
    }
    return NO_EVENT;
}

static bool is_refused_stale_write(const history *history, int index)
{
    const history_event *event = &history->events[index];
    return is_step(event, "write") && !pays(history, index) && index > 0 &&
           (history->events[index - 1].stale_holders & REQUEST_BIT(event->request));
}

static bool is_harmless_late_release(const history *history, int index)
{
    const history_event *event = &history->events[index];
    return is_step(event, "release") && event->holders != 0 && index > 0 &&
           (history->events[index - 1].stale_holders & REQUEST_BIT(event->request)) &&
           first_loss(history, event->holders, history->count) == NO_EVENT;
}

static bool is_kept_out(const history *history, int index)
{
    const history_event *event = &history->events[index];
    return is_step(event, "acquire") && event->holders != 0 &&
           !(event->holders & REQUEST_BIT(event->request));
}

static bool is_renewal(const history *history, int index)
{
    return history->events[index].kind == EVENT_RENEWAL;
}

static bool is_replay(const history *history, int index)
{
    return strcmp(history->events[index].reply, "replayed") == 0;
}

static bool is_server_failure_answer(const history *history, int index)
{
    const history_event *event = &history->events[index];
    return event->kind == EVENT_ANSWER &&
           (strcmp(event->text, "unknown") == 0 || strcmp(event->text, "unavailable") == 0);
}

static char holder_at(const history *history, int index)
{
    return REQUEST_NAME(__builtin_ctz(history->events[index].holders));
}

static void explain_held(history *history)
{
    int refused = find_event(history, 0, is_refused_stale_write);
    int late = find_event(history, 0, is_harmless_late_release);
    int kept_out = find_event(history, late != NO_EVENT ? late : 0, is_kept_out);
    int renewal = find_event(history, 0, is_renewal);
    int turning_point = refused != NO_EVENT ? refused : late;
    int loss = turning_point != NO_EVENT
                   ? first_loss(history, REQUEST_BIT(history->events[turning_point].request),
                                turning_point)
                   : first_loss(history, ~0U, history->count);
    if (loss != NO_EVENT)
        say_loss(history, loss);
    if (refused != NO_EVENT)
        SAY(history, ", and its write at step %d was refused", refused + 1);
    else if (late != NO_EVENT)
        SAY(history, ", and its late release at step %d left %c's lock alone", late + 1,
            holder_at(history, late));
    else if (loss == NO_EVENT && renewal != NO_EVENT)
        SAY(history, "%c's lease was renewed while it stalled", name_at(history, renewal));
    if (history->why[0] != '\0')
        SAY(history, ". ");
    if (kept_out != NO_EVENT)
        SAY(history, "%c was kept out at step %d, while %c held the lock. ",
            name_at(history, kept_out), kept_out + 1, holder_at(history, kept_out));
    int doubt = find_event(history, 0, is_server_failure_answer);
    if (doubt != NO_EVENT)
        SAY(history, "%c was told %s at step %d, and never that it was paid. ",
            name_at(history, doubt), history->events[doubt].text, doubt + 1);
    int replay = find_event(history, 0, is_replay);
    if (replay != NO_EVENT)
        SAY(history, "At step %d, %c found its key already paid, and got the first approval back. ",
            replay + 1, name_at(history, replay));
    SAY(history, "No more was paid than the budget allowed.");
}

void history_explain(history *history)
{
    history->why[0] = '\0';
    history->wrong_at = history->cause_at = NO_EVENT;
    if (history->verdict == VERDICT_OVERSPENT)
        explain_overspend(history);
    else if (history->verdict == VERDICT_STUCK)
        explain_stuck(history);
    else
        explain_held(history);
}
