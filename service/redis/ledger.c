/* Reads the ledger and the grants, which are Redis streams. */
#include "service/redis/account.h"

#include <stdlib.h>
#include <string.h>

static const char *value_of(const redisReply *fields, const char *name, const char *absent)
{
    for (size_t i = 0; i + 1 < fields->elements; i += 2) {
        if (strcmp(fields->element[i]->str, name) == 0)
            return fields->element[i + 1]->str;
    }
    return absent;
}

static payment read_payment(const redisReply *entry)
{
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

static grant read_grant(const redisReply *entry)
{
    const redisReply *fields = entry->element[1];
    const char *previous_balance = value_of(fields, "previous_balance", "");
    grant grant = {
        .id = value_of(fields, "id", ""),
        .node = value_of(fields, "node", ""),
        .key = value_of(fields, "key", NULL),
        .jine = strtoll(value_of(fields, "jine", "0"), NULL, 10),
        .had_balance = *previous_balance != '\0',
        .previous_balance = strtoll(previous_balance, NULL, 10),
    };
    cursor_parse(entry->element[0]->str, &grant.cursor);
    cursor_parse(value_of(fields, "ledger_cursor", "0-0"), &grant.ledger_cursor);
    return grant;
}

/* An account with no entries to show may have no budget at all. */
static outcome check_account_exists(const service *service, operation *op, const char *kmcode,
                                    const char *stream)
{
    redis_call call = {.command = ARGV("EXISTS", kmcode, stream)};
    redis_result result;
    outcome outcome = account_read(service, op, &call, &result);
    if (outcome == OUTCOME_OK && result.reply->integer == 0)
        outcome = OUTCOME_NO_BUDGET;
    redis_result_free(&result);
    return outcome;
}

static outcome read_stream(const service *service, operation *op, const char *kmcode,
                           const char *stream, cursor after, int64_t limit, redis_result *result)
{
    const char *first = JOINED(CURSOR_SIZE, DECIMAL(after.at_ms), "-", DECIMAL(after.sequence + 1));
    /* Not a script: Redis serves nobody else while it copies a page into Lua and out again. */
    redis_call call = {.command = ARGV("XRANGE", stream, first, "+", "COUNT", DECIMAL(limit))};
    outcome outcome = account_read(service, op, &call, result);
    if (outcome == OUTCOME_OK && result->reply->elements == 0)
        return check_account_exists(service, op, kmcode, stream);
    return outcome;
}

outcome redis_read_ledger(const service *service, operation *op, const char *kmcode, cursor after,
                          int64_t limit, ledger_page *page)
{
    redis_result result;
    outcome outcome = read_stream(service, op, kmcode, LEDGER_KEY(kmcode), after, limit, &result);
    *page = (ledger_page){.reply = result.reply, .free_reply = freeReplyObject};
    if (outcome != OUTCOME_OK)
        return outcome;

    const redisReply *entries = result.reply;
    page->payments = calloc(entries->elements + 1, sizeof *page->payments);
    if (page->payments == NULL)
        return outcome_out_of_memory(op);
    for (; page->count < entries->elements; page->count++)
        page->payments[page->count] = read_payment(entries->element[page->count]);
    return OUTCOME_OK;
}

outcome redis_read_grants(const service *service, operation *op, const char *kmcode, cursor after,
                          int64_t limit, grant_page *page)
{
    redis_result result;
    outcome outcome = read_stream(service, op, kmcode, GRANTS_KEY(kmcode), after, limit, &result);
    *page = (grant_page){.reply = result.reply, .free_reply = freeReplyObject};
    if (outcome != OUTCOME_OK)
        return outcome;

    const redisReply *entries = result.reply;
    page->grants = calloc(entries->elements + 1, sizeof *page->grants);
    if (page->grants == NULL)
        return outcome_out_of_memory(op);
    for (; page->count < entries->elements; page->count++)
        page->grants[page->count] = read_grant(entries->element[page->count]);
    return OUTCOME_OK;
}
