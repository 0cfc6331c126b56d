/* Everything that a debit in PostgreSQL is written with. The statements are the files of sql/.
 * Between claim_begin and claim_commit, they all run in the claim's transaction. */
#pragma once

#include "service/postgres/statements.h"

/* These two fill in claim->balance, or return OUTCOME_NO_BUDGET if the statement gives no row. */

/* A SELECT, with the kmcode as its value. */
outcome claim_select(claim *claim, const pg_statement *select);
/* An UPDATE that pays nothing. */
outcome claim_update(claim *claim, const pg_statement *update, string_list values);

/* An UPDATE that pays, inside sql/shared/payment.sql. `values` come after the six of that file.
 * OUTCOME_CONFLICT if it paid nothing: its WHERE was false, or its Idempotency-Key has been paid.
 */
outcome claim_pay(claim *claim, const pg_statement *update, string_list values);

/* Looks for the claim's Idempotency-Key and its account, and fills in claim->balance. It returns
 * `otherwise` if the key is new and the account exists. */
outcome claim_look_up(claim *claim, outcome otherwise);
/* For a row of claim_keys. */
outcome claim_replay(claim *claim, const pg_result *result, int row);

/* The server rolls the transaction back if the claim is silent for its work and one lease more. */
outcome claim_begin(claim *claim);
/* Commits if `outcome` is OUTCOME_OK, and otherwise rolls back. */
outcome claim_commit(claim *claim, outcome outcome);
/* Ends a debit's read. If the claim will not write, it rolls back. */
outcome claim_roll_back_if_refused(claim *claim, outcome read);
