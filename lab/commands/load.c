/* overspend load */
#include "lab/commands/commands.h"
#include "lab/load/result.h"
#include "lab/load/target.h"
#include "lab/terminal.h"

#include <stdio.h>

enum { STUCK_AFTER_MS = 15000 }; /* Longer than the article's lease. */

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
        if (answer == ANSWER_NO_BUDGET)
            fprintf(stderr, "overspend: %s does not see the budget. Does it use another Redis?\n",
                    url);
        else if (answer > ANSWER_BUSY)
            fprintf(stderr, "overspend: %s answered none of the article's sentences: %.300s\n", url,
                    call->text);
        if (answer == ANSWER_NO_BUDGET || answer > ANSWER_BUSY)
            return false;
    }
    return true;
}

static void print_result(const result *result, const options *options)
{
    const tally *tally = &result->tally;
    printf("%s clients claimed %d at a time from a budget of %s.\n\n", MONEY(options->clients),
           CLAIM_JINE, MONEY(LOAD_BUDGET));
    printf("  paid       %s in %s approvals\n  balance    %s\n  overspent  ", MONEY(result->paid),
           MONEY(tally->answers[ANSWER_APPROVED]), MONEY(result->balance));
    if (result->overspent > 0)
        terminal_print(COLOUR_RED, 0, "%s", MONEY(result->overspent));
    else
        terminal_print(COLOUR_GREEN, 0, "none seen");
    printf("\n  busy       %s\n  unknown    %s\n  speed      %.0f requests a second; p50 %.1f ms, "
           "p99 %.1f ms\n",
           MONEY(tally->answers[ANSWER_BUSY]), MONEY(tally->answers[ANSWER_UNKNOWN]), tally->rps,
           tally->p50_ms, tally->p99_ms);
    if (result->ending == GENERATOR_STUCK)
        terminal_paragraph(COLOUR_YELLOW,
                           "STUCK: every claim was told to try later, even one by itself.");
    if (result->ending == GENERATOR_OUT_OF_TIME)
        terminal_paragraph(COLOUR_YELLOW, "The run reached its limit before the budget was spent.");
    if (tally->unexpected_reply[0] != '\0')
        terminal_paragraph(COLOUR_DIM, "A reply that was none of the article's: %s",
                           tally->unexpected_reply);
}

int load_command(const options *options)
{
    target *target = target_open(options);
    terminal_progress("Spending the budget of account %s", target->kmcode);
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
    return options->check && result.verdict != VERDICT_HELD;
}
