/* The part of debit_batch.c that debit_batch_lock.c uses too. */
#pragma once

#include "service/batch.h"

/* Pays the batch if the account still has this owner. Unless `released` is NULL, the same script
 * also releases the leader's lock, and *released becomes true if it did. */
outcome batch_send_write(batch *batch, const char *owner, bool *released);
