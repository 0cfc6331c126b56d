/* overspend load */
#include "lab/commands/commands.h"
#include "lab/load/result.h"
#include "lab/load/target.h"
#include "lab/messages/message.h"
#include "lab/terminal.h"

#include <stdio.h>

enum { STUCK_AFTER_MS = 15000 }; /* Longer than the article's lease. */
enum { LABEL_WIDTH = 11, EXIT_INCOMPLETE = 3 };

/* Sends one claim to each URL before the load starts. A wrong route pays nothing, and would
 * otherwise look like a lock that holds. */
static bool try_each_url(target *target, generator *generator)
{
    for (size_t i = 0; i < target->urls.count; i++) {
        const char *url = target->urls.items[i];
        http_call *call = &target->call;
        http_ask(call, "POST", url, CLAIM_BODY(target->kmcode, CLAIM_JINE));
        generator_count(generator, call);
        answer answer = claim_answer(call);
        if (answer != ANSWER_NO_BUDGET && answer <= ANSWER_BUSY)
            continue;
        char reply[MAX_SHOWN_REPLY + 1] = "";
        text_append(reply, sizeof reply, "%s", call->text);
        fprintf(stderr, "overspend: %s\n",
                MESSAGE(answer == ANSWER_NO_BUDGET ? "load_no_budget" : "load_not_understood",
                        "url", url, "reply", reply));
        return false;
    }
    return true;
}

static void print_figure(const char *label, colour colour, const char *value)
{
    printf("  %s", ALIGN_LEFT(label, LABEL_WIDTH));
    terminal_print(colour, 0, "%s", value);
    putchar('\n');
}

static void print_result(const result *result, const options *options)
{
    const tally *tally = &result->tally;
    printf("%s\n\n", MESSAGE("load_setting", "clients", MONEY(options->clients), "jine",
                             DECIMAL(CLAIM_JINE), "budget", MONEY(LOAD_BUDGET)));
    print_figure(MESSAGE("load_paid"), COLOUR_PLAIN,
                 MESSAGE("load_paid_in", "paid", MONEY(result->paid), "approvals",
                         MONEY(tally->answers[ANSWER_APPROVED])));
    print_figure(MESSAGE("timeline_balance"), COLOUR_PLAIN, MONEY(result->balance));
    if (result->overspent > 0)
        print_figure(MESSAGE("load_overspent"), COLOUR_RED, MONEY(result->overspent));
    else if (result_was_cut_short(result))
        print_figure(MESSAGE("load_overspent"), COLOUR_YELLOW, MESSAGE("cell_unfinished"));
    else
        print_figure(MESSAGE("load_overspent"), COLOUR_GREEN, MESSAGE("cell_none_seen"));
    print_figure(MESSAGE("column_busy"), COLOUR_PLAIN, MONEY(tally->answers[ANSWER_BUSY]));
    print_figure(MESSAGE("column_unknown"), COLOUR_PLAIN, MONEY(tally->answers[ANSWER_UNKNOWN]));
    print_figure(MESSAGE("load_speed"), COLOUR_PLAIN,
                 MESSAGE("load_speed_is", "rate", FORMAT("%.0f", tally->rps), "median",
                         FORMAT("%.1f", tally->p50_ms), "tail", FORMAT("%.1f", tally->p99_ms)));
    if (result->ending == GENERATOR_STUCK)
        terminal_paragraph(COLOUR_YELLOW, "%s", MESSAGE("load_stuck"));
    if (result->ending == GENERATOR_OUT_OF_TIME)
        terminal_paragraph(COLOUR_YELLOW, "%s", MESSAGE("load_out_of_time"));
    if (tally->unexpected_reply[0] != '\0')
        terminal_paragraph(COLOUR_DIM, "%s",
                           MESSAGE("load_odd_reply", "reply", tally->unexpected_reply));
}

int load_command(const options *options)
{
    target *target = target_open(options);
    terminal_progress("%s", MESSAGE("load_progress", "kmcode", target->kmcode));
    generator *generator = generator_open(&target->urls, target->kmcode, (size_t)options->clients);
    terminal_end_progress();
    bool understood = try_each_url(target, generator);
    result result = {0};
    if (understood)
        result.ending = generator_run_to_the_end(generator, STUCK_AFTER_MS);
    result.tally = generator_close(generator);
    result.balance = target_balance(target);
    target_close(target);
    if (!understood)
        return 2;

    result_judge(&result);
    if (options->json) {
        cJSON *document = cJSON_CreateObject();
        result_add_to_json(&result, document);
        terminal_json(document);
    } else {
        print_result(&result, options);
    }
    if (options->check && result.verdict != VERDICT_HELD)
        return 1;
    return options->check && result_was_cut_short(&result) ? EXIT_INCOMPLETE : 0;
}
