/* What the service asks of the store that has the budgets. service/redis/ implements it. */
#pragma once

#include "service/batch.h"
#include "service/budget.h"
#include "service/ledger.h"

/* The store shares the connections of the lock client, and lasts as long as that. */
void *store_open(dlock_client *locks);
/* Whether it would pay claims of these variants now. The list ends with NULL. If not, the
 * operation's error says why. It leaves nothing in the store. */
bool store_is_ready(const service *service, operation *op, const variant *const *variants);

/* Settings with which the store could forget a payment. There are none if it cannot tell. */
typedef struct {
    const char *warnings[2];
    size_t count;
} store_risks;
void store_find_risks(const service *service, store_risks *risks);

/* Sets the budget and records the grant, both or neither. If its key was used before, nothing
 * changes: the outcome is OUTCOME_REPLAYED or OUTCOME_KEY_REUSED, and *budget is the first answer.
 */
outcome store_put_budget(const service *service, operation *op, const grant_request *grant,
                         budget *budget);
outcome store_get_budget(const service *service, operation *op, const char *kmcode, budget *budget);

/* Reads up to `limit` payments that come after `after`. Free the page, whatever the outcome. */
outcome store_read_ledger(const service *service, operation *op, const char *kmcode, cursor after,
                          int64_t limit, ledger_page *page);
void store_free_ledger_page(ledger_page *page);
/* The same for grants. */
outcome store_read_grants(const service *service, operation *op, const char *kmcode, cursor after,
                          int64_t limit, grant_page *page);
void store_free_grant_page(grant_page *page);

/* The ways to take one claim's amount off a balance. */
extern const debit debit_plain, debit_fenced, debit_optimistic, debit_atomic;

/* The fenced read for a whole batch. It fills in batch->balance, and decides each member whose
 * Idempotency-Key has been paid already. */
outcome store_read_batch(batch *batch);
/* The fenced write. It pays every member whose outcome is OUTCOME_OK. */
outcome store_write_batch(batch *batch);

/* A store that has the lock too can serve a batch in two steps instead of four. */

/* Takes the leader's lock, as claim_acquire_lock does. If the same step can make the leader's
 * fenced read, it fills in batch->read_with_lock, batch->leaders_read and batch->balance. */
outcome store_acquire_for_batch(batch *batch);
/* Only after such a read: store_write_batch and claim_release_lock in one step. */
outcome store_write_and_release_batch(batch *batch);
