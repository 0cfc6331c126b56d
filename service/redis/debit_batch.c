/* The fenced debit for a whole batch: one read, a decision for each member in order, one write. */
#include "lock/kind.h"
#include "service/batch.h"
#include "service/redis/account.h"
#include "service/variants.h"

extern const redis_script script_batch_read, script_batch_write;

enum { ACCOUNT_KEY_COUNT = 3, WORDS_BEFORE_MEMBERS = 4, WORDS_PER_MEMBER = 3 };

static bool is_keyed(const member *member)
{
    return member->claim->key[0] != '\0';
}

/* Runs a script on the account's keys, and then the record of each keyed member still to be paid.
 */
static outcome run(batch *batch, const redis_script *script, string_list arguments)
{
    claim *whole = &batch->whole;
    const char *keys[ACCOUNT_KEY_COUNT + MAX_MEMBERS + 1] = {
        whole->kmcode, BUDGET_KEY(whole->kmcode), LEDGER_KEY(whole->kmcode)};
    char records[MAX_MEMBERS][RECORD_KEY_SIZE];
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        const member *each = batch->members[i];
        if (each->outcome == OUTCOME_OK && is_keyed(each)) {
            keys[ACCOUNT_KEY_COUNT + count] = text_join(
                records[count], RECORD_KEY_SIZE, RECORD_KEY_PARTS(whole->kmcode, each->claim->key));
            count++;
        }
    }
    whole->op.confirms_reads = count > 0;
    return account_eval(whole->service, &whole->op, script, keys, arguments);
}

static outcome repeat_of(const claim *claim)
{
    return claim->earlier.jine == claim->jine ? OUTCOME_REPLAYED : OUTCOME_KEY_REUSED;
}

/* A key that was paid before gets its approval, even if the account is gone by now. */
static void replay_records(batch *batch, redisReply *const *records)
{
    for (size_t i = 0; i < batch->count; i++) {
        member *each = batch->members[i];
        const redisReply *record = is_keyed(each) ? *records++ : NULL;
        if (record == NULL || record->elements == 0)
            continue;
        claim_take_record(each->claim, record->element);
        each->claim->op.unconfirmed = batch->whole.op.unconfirmed;
        each->outcome = repeat_of(each->claim);
        if (each->outcome == OUTCOME_REPLAYED)
            each->outcome = outcome_if_confirmed(&each->claim->op, OUTCOME_REPLAYED);
    }
}

static const claim *paid_twin_before(const batch *batch, size_t index)
{
    const member *later = batch->members[index];
    for (size_t i = 0; i < index && is_keyed(later); i++) {
        const member *each = batch->members[i];
        if (each->outcome == OUTCOME_OK && strcmp(each->claim->key, later->claim->key) == 0)
            return each->claim;
    }
    return NULL;
}

static outcome decide(claim *whole, const claim *twin, claim *claim)
{
    if (twin != NULL) {
        claim->earlier = claim_approval(twin);
        return repeat_of(claim);
    }
    claim->balance = whole->balance - whole->jine;
    if (claim->balance < claim->jine)
        return OUTCOME_INSUFFICIENT;
    claim->balance -= claim->jine;
    whole->jine += claim->jine;
    whole->work_ms += claim->work_ms;
    return OUTCOME_OK;
}

static outcome batch_read(claim *whole)
{
    batch *batch = (void *)whole;
    batch_close(batch);
    const dlock_hold *hold = whole->hold;
    outcome read =
        run(batch, &script_batch_read,
            ARGV(hold->owner, hold->kind->name, DECIMAL(hold->token), DECIMAL(hold->lease_ms)));
    if (whole->op.failure == FAILURE_NONE) {
        whole->balance = whole->op.reply->element[1]->integer;
        replay_records(batch, whole->op.reply->element + 2);
    }

    whole->jine = whole->work_ms = 0;
    for (size_t i = 0; i < batch->count; i++) {
        member *each = batch->members[i];
        if (each->outcome == OUTCOME_OK)
            each->outcome =
                read == OUTCOME_OK ? decide(whole, paid_twin_before(batch, i), each->claim) : read;
    }
    batch->writes = whole->jine > 0;
    return batch->writes ? OUTCOME_OK : OUTCOME_INSUFFICIENT;
}

static outcome batch_write(claim *whole)
{
    batch *batch = (void *)whole;
    const char *arguments[WORDS_BEFORE_MEMBERS + WORDS_PER_MEMBER * MAX_MEMBERS + 1] = {
        whole->hold->owner, DECIMAL(whole->balance), whole->variant->name, whole->service->node};
    const char **next = arguments + WORDS_BEFORE_MEMBERS;
    char amounts[MAX_MEMBERS][DECIMAL_SIZE];
    for (size_t i = 0; i < batch->count; i++) {
        const member *each = batch->members[i];
        if (each->outcome != OUTCOME_OK)
            continue;
        *next++ = each->claim->id;
        *next++ = text_from_number(amounts[i], each->claim->jine);
        *next++ = is_keyed(each) ? "keyed" : "-";
    }
    return run(batch, &script_batch_write, arguments);
}

const debit debit_batch = {
    .name = "batch", .idempotent = true, .read = batch_read, .write = batch_write};
