/* What an account is in Redis. docs/storage.md describes the format. */
#pragma once

#include "service/service.h"

enum { KEY_SIZE = MAX_KMCODE_BYTES + 16, RECORD_KEY_SIZE = KEY_SIZE + IDEMPOTENCY_KEY_SIZE };

/* Each lives until the end of the enclosing block. The balance is at the kmcode itself. */
#define ACCOUNT_KEY(size, ...) text_join((char[size]){0}, size, ARGV(__VA_ARGS__))
#define LOCK_KEY(kmcode) ACCOUNT_KEY(KEY_SIZE, "lock:", kmcode)
#define BUDGET_KEY(kmcode) ACCOUNT_KEY(KEY_SIZE, "budget:{", kmcode, "}")
#define LEDGER_KEY(kmcode) ACCOUNT_KEY(KEY_SIZE, "ledger:{", kmcode, "}")
#define RECORD_KEY_PARTS(kmcode, key) ARGV("claim:{", kmcode, "}:", key)
#define RECORD_KEY(kmcode, key)                                                                    \
    text_join((char[RECORD_KEY_SIZE]){0}, RECORD_KEY_SIZE, RECORD_KEY_PARTS(kmcode, key))
#define ACCOUNT_KEYS(kmcode) ARGV(kmcode, BUDGET_KEY(kmcode), LEDGER_KEY(kmcode))

/* Runs a script from service/redis/lua/. Each answers a list that starts with an outcome's name,
 * and on OUTCOME_OK the rest is in caller->reply. */
outcome account_eval(const service *service, operation *op, const redis_script *script,
                     string_list keys, string_list arguments);

/* `written`, or OUTCOME_UNKNOWN if a failover could still undo the caller's last command. */
outcome outcome_if_confirmed(operation *op, outcome written);
/* What the caller's failed command means for the money. */
outcome outcome_of_failure(const operation *op);
