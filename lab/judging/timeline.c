/* A history in 80 columns: a lane for each request, and beside them the lock and the money. */
#include "lab/judging/timeline.h"

#include "lab/terminal.h"

#include <string.h>
#include <unistr.h>
#include <uniwidth.h>

enum { NUMBER_WIDTH = 4, LANES_WIDTH = 57, LOCK_WIDTH = 7, BALANCE_WIDTH = 7, PAID_WIDTH = 5 };

static int lane_width(const history *history)
{
    return LANES_WIDTH / history->scenario->requests;
}

static void print_holders(const history_event *event)
{
    char text[16] = "";
    for (int request = 0; request < MAX_REQUESTS; request++) {
        if (event->stale_holders & REQUEST_BIT(request))
            text_append(text, sizeof text, "(%c)", REQUEST_NAME(request));
    }
    const char *joint = "";
    for (int request = 0; request < MAX_REQUESTS; request++) {
        if (event->holders & REQUEST_BIT(request)) {
            text_append(text, sizeof text, "%s%c", joint, REQUEST_NAME(request));
            joint = "+";
        }
    }
    bool several_holders = __builtin_popcount(event->holders | event->stale_holders) > 1;
    terminal_print(several_holders ? COLOUR_YELLOW : COLOUR_PLAIN, LOCK_WIDTH, "%s",
                   *text != '\0' ? text : "-");
}

static void print_state(const history *history, const history_event *event)
{
    print_holders(event);
    printf("%*s", BALANCE_WIDTH, DECIMAL(event->balance));
    terminal_print(event->paid > history->scenario->budget ? COLOUR_RED : COLOUR_PLAIN, 0, " %*s",
                   PAID_WIDTH - 1, DECIMAL(event->paid));
}

/* How many bytes of `text` go on one line: whole words, unless the first is too long. Such a
 * word is split after an opening bracket, if it has one. */
static int fitting_bytes(const char *text, int width)
{
    int last_space = 0, after_bracket = 0;
    int bytes = 0;
    for (int columns = 0, length = 0; text[bytes] != '\0' && text[bytes] != '\n'; bytes += length) {
        if (text[bytes] == ' ' && strncmp(text + bytes - (bytes >= 3 ? 3 : 0), "→", 3) != 0)
            last_space = bytes;
        if (bytes > 0 && text[bytes - 1] == '(')
            after_bracket = bytes;
        length = (int)max(u8_strmblen((const uint8_t *)text + bytes), 1);
        columns += u8_width((const uint8_t *)text + bytes, (size_t)length, "UTF-8");
        if (columns > width && last_space > 0)
            return last_space;
        if (columns > width)
            return after_bracket > 0 ? after_bracket : bytes;
    }
    return bytes;
}

static void print_lanes(const history *history, int request, colour colour, const char *text,
                        int bytes)
{
    int lanes = request == NO_REQUEST ? 1 : history->scenario->requests;
    for (int lane = 0; lane < lanes; lane++) {
        terminal_print(COLOUR_DIM, 0, "│");
        terminal_print(colour, LANES_WIDTH / lanes - 1, "%.*s",
                       lane == request || lanes == 1 ? bytes : 0, text);
    }
    terminal_print(COLOUR_DIM, 0, "%*s│", LANES_WIDTH % lanes, "");
}

static void print_row(const history *history, int index, colour colour, const char *text)
{
    const history_event *event = &history->events[index];
    for (bool first = true; *text != '\0'; first = false) {
        int bytes = fitting_bytes(
            text, (event->request == NO_REQUEST ? LANES_WIDTH : lane_width(history)) - 1);
        terminal_print(COLOUR_DIM, 0, "%*s ", NUMBER_WIDTH - 2, first ? DECIMAL(index + 1) : "");
        print_lanes(history, event->request, colour, text, bytes);
        if (first)
            print_state(history, event);
        putchar('\n');
        text += bytes + strspn(text + bytes, " \n");
    }
}

static int renewals_from(const history *history, int index)
{
    int count = 0;
    while (index + count < history->count && history->events[index + count].kind == EVENT_RENEWAL)
        count++;
    return count;
}

/* Returns how many events it covered: a run of renewals is one row. */
static int print_event(const history *history, int index)
{
    const history_event *event = &history->events[index];
    int renewals = renewals_from(history, index);
    char text[MESSAGE_SIZE];
    colour colour = COLOUR_PLAIN;
    if (event->ends_wait) {
        EXPLAIN(text, "its wait ends → %s", event->reply);
    } else if (event->kind == EVENT_STEP) {
        EXPLAIN(text, "%s → %s", event->text, event->reply);
    } else if (renewals > 0) {
        EXPLAIN(text, "renews ×%d → %s", renewals, event[renewals - 1].reply);
        colour = COLOUR_DIM;
    } else {
        EXPLAIN(text, "%s %s", event->kind == EVENT_ANSWER ? "=" : "*", event->text);
        colour = event->kind == EVENT_ANSWER ? COLOUR_BOLD
                 : event->kind == EVENT_NOTE ? COLOUR_DIM
                                             : COLOUR_YELLOW;
    }
    if (index == history->wrong_at || index == history->cause_at) {
        text_append(text, sizeof text, "\n^^ %s",
                    index == history->wrong_at ? "WENT WRONG" : "THE CAUSE");
        colour = COLOUR_RED;
    }
    print_row(history, index, colour, text);
    return renewals > 0 ? renewals : 1;
}

static void print_heading(const history *history)
{
    const scenario *scenario = history->scenario;
    terminal_print(COLOUR_BOLD, 0, "%s against %s", scenario->name, history->variant->name);
    printf(": a budget of %s, claims of %s\n", MONEY(scenario->budget), MONEY(scenario->jine));
    if (scenario->about[0] != '\0')
        terminal_paragraph(COLOUR_PLAIN, "%s", scenario->about);
}

static void print_column_names(const history *history)
{
    const scenario *scenario = history->scenario;
    printf("\n%*s", NUMBER_WIDTH - 1, "");
    for (int request = 0; request < scenario->requests; request++)
        terminal_print(COLOUR_BOLD, lane_width(history), " %c", REQUEST_NAME(request));
    terminal_print(COLOUR_BOLD, 0, "%*s %-*s%*s%*s", LANES_WIDTH % scenario->requests, "",
                   LOCK_WIDTH, "lock", BALANCE_WIDTH, "balance", PAID_WIDTH, "paid");
    putchar('\n');
}

static void print_verdict(const history *history)
{
    int64_t paid = history_paid(history);
    if (history->paid_twice)
        terminal_print(COLOUR_RED, 0, "PAID TWICE");
    else if (history->verdict == VERDICT_OVERSPENT)
        terminal_print(COLOUR_RED, 0, "OVERSPENT by %s", MONEY(history_overspent(history)));
    else if (history->verdict == VERDICT_LOST)
        terminal_print(COLOUR_RED, 0, "LOST UPDATE");
    else if (history->verdict == VERDICT_STUCK)
        terminal_print(COLOUR_YELLOW, 0, "STUCK");
    else if (history->findings & FINDING_LEAKED_LOCK)
        terminal_print(COLOUR_YELLOW, 0, "LEAKED LOCK");
    else
        terminal_print(COLOUR_GREEN, 0, "HELD");
    printf(": %s %s from a budget of %s.\n", MONEY(paid),
           paid == history->approved ? "approved" : "paid", MONEY(history->scenario->budget));
    terminal_paragraph(COLOUR_PLAIN, "%s", history->why);
    if (history->findings != 0)
        terminal_paragraph(
            COLOUR_YELLOW, "%s",
            MESSAGE("heading_findings", "findings", FINDINGS_TEXT(history->findings)));
    char advice[SENTENCE_SIZE];
    sentences_format(&history->advice, advice, sizeof advice);
    if (history->advice.count > 0)
        terminal_paragraph(COLOUR_PLAIN, "%s", MESSAGE("heading_mend", "advice", advice));
    if (history->replays > 0)
        terminal_paragraph(COLOUR_DIM,
                           "Replayed with a lease of %s ms, because a shorter one ran out when "
                           "nobody had scheduled it.",
                           MONEY(history->short_lease_ms));
}

void timeline_print(const history *history)
{
    if (history->verdict == VERDICT_SKIPPED) {
        terminal_paragraph(COLOUR_PLAIN, "SKIPPED: %s", history->why);
        return;
    }
    print_heading(history);
    timeline_print_body(history);
}

void timeline_print_body(const history *history)
{
    print_column_names(history);
    request_set all_stale_holders = 0;
    for (int i = 0; i < history->count; i += print_event(history, i))
        all_stale_holders |= history->events[i].stale_holders;
    if (all_stale_holders != 0)
        terminal_paragraph(COLOUR_DIM,
                           "In brackets: a request that has lost the lock, and does not know.");
    putchar('\n');
    print_verdict(history);
}
