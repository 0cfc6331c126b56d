#include "service/claim.h"

#include "service/redis/account.h"
#include "service/variants.h"

#include <stdlib.h>

approval claim_approval(const claim *claim)
{
    approval approval = {.jine = claim->jine, .balance = claim->balance};
    text_copy(approval.id, sizeof approval.id, claim->id);
    text_copy(approval.variant, sizeof approval.variant, claim->variant->name);
    text_copy(approval.node, sizeof approval.node, claim->service->node);
    return approval;
}

void claim_take_record(claim *claim, redisReply *const *record)
{
    approval *earlier = &claim->earlier;
    earlier->jine = strtoll(record[0]->str, NULL, 10);
    text_copy(earlier->id, sizeof earlier->id, record[1]->str);
    earlier->balance = strtoll(record[2]->str, NULL, 10);
    text_copy(earlier->variant, sizeof earlier->variant, record[3]->str);
    text_copy(earlier->node, sizeof earlier->node, record[4]->str);
}

outcome claim_eval(claim *claim, const redis_script *script, string_list arguments)
{
    const char *kmcode = claim->kmcode;
    bool keyed = claim->key[0] != '\0';
    claim->op.confirms_reads = keyed; /* A read may end in a replay, which is an approval. */
    string_list keys = ARGV(kmcode, BUDGET_KEY(kmcode), LEDGER_KEY(kmcode),
                            keyed ? RECORD_KEY(kmcode, claim->key) : NULL);
    outcome outcome = account_eval(claim->service, &claim->op, script, keys, arguments);
    if (outcome == OUTCOME_OK || outcome == OUTCOME_INSUFFICIENT)
        claim->balance = claim->op.reply->element[1]->integer;
    else if (outcome == OUTCOME_REPLAYED || outcome == OUTCOME_KEY_REUSED)
        claim_take_record(claim, claim->op.reply->element + 1);
    return outcome;
}
