#include "service/ledger.h"

#include "service/redis/account.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const redis_script script_ledger_page;

bool cursor_parse(const char *text, cursor *cursor)
{
    char at_ms[DECIMAL_SIZE];
    int length = (int)strcspn(text, "-");
    return text[length] == '-' &&
           snprintf(at_ms, sizeof at_ms, "%.*s", length, text) < DECIMAL_SIZE &&
           text_to_whole(at_ms, NEVER, &cursor->at_ms) &&
           text_to_whole(text + length + 1, NEVER, &cursor->sequence);
}

outcome ledger_read(const service *service, operation *op, const char *kmcode, cursor after,
                    int64_t most, size_t *count)
{
    char first[2 * DECIMAL_SIZE];
    snprintf(first, sizeof first, "%s-%s", DECIMAL(after.at_ms), DECIMAL(after.sequence + 1));
    op->phase = PHASE_READ;
    outcome outcome = account_eval(service, op, &script_ledger_page, ACCOUNT_KEYS(kmcode),
                                   ARGV(first, DECIMAL(most)));
    *count = outcome == OUTCOME_OK ? op->reply->element[1]->elements : 0;
    return outcome;
}

static const char *value_of(const redisReply *fields, const char *name, const char *absent)
{
    for (size_t i = 0; i + 1 < fields->elements; i += 2) {
        if (strcmp(fields->element[i]->str, name) == 0)
            return fields->element[i + 1]->str;
    }
    return absent;
}

payment ledger_payment(const operation *op, size_t index)
{
    const redisReply *entry = op->reply->element[1]->element[index];
    const redisReply *fields = entry->element[1];
    payment payment = {
        .id = value_of(fields, "id", ""),
        .variant = value_of(fields, "variant", ""),
        .node = value_of(fields, "node", ""),
        .key = value_of(fields, "key", NULL),
        .jine = strtoll(value_of(fields, "jine", "0"), NULL, 10),
        .balance = strtoll(value_of(fields, "balance", "0"), NULL, 10),
    };
    cursor_parse(entry->element[0]->str, &payment.cursor);
    return payment;
}
