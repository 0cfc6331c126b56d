#include "lab/load/table.h"

#include "lab/terminal.h"

#include <stdio.h>

enum { NAME_WIDTH = 18, CELL_WIDTH = 16, MAX_BAR = 6 };

/* The bar is logarithmic: one block for one claim too many, two for 4, three for 16, and so on. */
static void print_overspend(int64_t overspent, int width)
{
    char bar[MAX_BAR * sizeof "█"] = "";
    int64_t step = CLAIM_JINE;
    for (int blocks = 0; blocks < MAX_BAR && step <= overspent; blocks++, step *= 4)
        text_append(bar, sizeof bar, "█");
    terminal_print(COLOUR_RED, width, "%s %s", bar, MONEY(overspent));
}

static void print_cell(const result *result, int width)
{
    if (result->verdict == VERDICT_OVERSPENT)
        print_overspend(result->overspent, width);
    else if (result->verdict == VERDICT_SKIPPED)
        terminal_print(COLOUR_DIM, width, "skipped");
    else if (result->verdict == VERDICT_STUCK)
        terminal_print(COLOUR_YELLOW, width, "STUCK");
    else if (result->ending == GENERATOR_OUT_OF_TIME)
        terminal_print(COLOUR_YELLOW, width, "unfinished");
    else
        terminal_print(COLOUR_GREEN, width, "none seen");
}

static int cell_width(size_t column, size_t columns)
{
    return column + 1 < columns ? CELL_WIDTH : 0;
}

static void print_row(const run *row, size_t columns)
{
    terminal_print(COLOUR_BOLD, NAME_WIDTH, "%s", row->variant->name);
    for (size_t i = 0; i < columns; i++)
        print_cell(&row[i].result, cell_width(i, columns));
    putchar('\n');
    terminal_print(COLOUR_DIM, 0, " %-*s%s", NAME_WIDTH - 1, row->variant->route,
                   row->variant->summary);
    putchar('\n');
}

void table_print_money(const run *runs, size_t count, size_t columns)
{
    terminal_print(COLOUR_BOLD, 0, "Money overspent on a budget of %s", MONEY(LOAD_BUDGET));
    printf("\n%zu clients claim %d at a time through %zu node%s, until it is spent.\n\n",
           runs->clients, CLAIM_JINE, runs->nodes, runs->nodes > 1 ? "s" : "");
    terminal_print(COLOUR_PLAIN, NAME_WIDTH, " ");
    for (size_t i = 0; i < columns; i++)
        terminal_print(COLOUR_BOLD, cell_width(i, columns), "%s",
                       CONDITION_NAMES.items[runs[i].condition]);
    putchar('\n');
    for (size_t i = 0; i < count; i += columns)
        print_row(&runs[i], columns);

    putchar('\n');
    for (size_t i = 0; i < columns; i++)
        printf("%-11s%s\n", CONDITION_NAMES.items[runs[i].condition],
               CONDITION_MEANINGS[runs[i].condition]);
    puts("STUCK      the lock is never freed, so no claim can be paid again\n"
         "none seen  this run overspent nothing, which does not prove that none can");
    for (const run *row = runs; row < runs + count; row += columns) {
        if (row->variant->skip_reason != NULL)
            terminal_paragraph(COLOUR_DIM, "%s was skipped: %s.", row->variant->name,
                               row->variant->skip_reason);
    }
}

void table_print_details(const run *runs, size_t count)
{
    putchar('\n');
    terminal_print(COLOUR_BOLD, 0, "%-17s%-9s%9s%8s%8s%9s%9s%9s", "variant", "condition",
                   "approved", "busy", "unknown", "req/s", "p50 ms", "p99 ms");
    putchar('\n');
    for (const run *run = runs; run < runs + count; run++) {
        const tally *tally = &run->result.tally;
        printf("%-17s%-9s%9s%8s%8s%9.0f%9.1f%9.1f\n", run->variant->name,
               CONDITION_NAMES.items[run->condition], MONEY(tally->answers[ANSWER_APPROVED]),
               MONEY(tally->answers[ANSWER_BUSY]), MONEY(tally->answers[ANSWER_UNKNOWN]),
               tally->rps, tally->p50_ms, tally->p99_ms);
    }
    terminal_paragraph(COLOUR_DIM,
                       "Requests count every answer, refusals too. Runs with a fault share the "
                       "machine, and their time includes the fault.");
    for (const run *run = runs; run < runs + count; run++) {
        if (run->result.conflicts > 0)
            terminal_paragraph(COLOUR_PLAIN, "%s, %s: work was wasted %s times by conflicts.",
                               run->variant->name, CONDITION_NAMES.items[run->condition],
                               MONEY(run->result.conflicts));
    }
}
