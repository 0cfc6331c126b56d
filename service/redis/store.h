/* The parts of the store in Redis. service/store.h says what each of them does. */
#pragma once

#include "service/store.h"

bool redis_store_is_ready(const service *service, operation *op, const variant *const *variants);
void redis_store_find_risks(const service *service, store_risks *risks);

outcome redis_put_budget(const service *service, operation *op, const grant_request *grant,
                         budget *budget);
outcome redis_get_budget(const service *service, operation *op, const char *kmcode, budget *budget);
outcome redis_read_ledger(const service *service, operation *op, const char *kmcode, cursor after,
                          int64_t limit, ledger_page *page);
outcome redis_read_grants(const service *service, operation *op, const char *kmcode, cursor after,
                          int64_t limit, grant_page *page);

extern const debit_steps redis_plain, redis_fenced, redis_optimistic, redis_atomic;

outcome redis_read_batch(batch *batch);
outcome redis_write_batch(batch *batch);
outcome redis_acquire_for_batch(batch *batch);
outcome redis_write_and_release_batch(batch *batch);
