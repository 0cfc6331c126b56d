#include "lab/load/result.h"

void result_judge(result *result)
{
    result->paid = result->tally.answers[ANSWER_APPROVED] * CLAIM_JINE;
    result->overspent = result->paid > LOAD_BUDGET ? result->paid - LOAD_BUDGET : 0;
    result->lost = result->paid - (LOAD_BUDGET - result->balance);
    if (result->overspent > 0)
        result->verdict = VERDICT_OVERSPENT;
    else
        result->verdict = result->ending == GENERATOR_STUCK ? VERDICT_STUCK : VERDICT_HELD;
}

bool result_was_cut_short(const result *result)
{
    return result->suspended || result->ending == GENERATOR_OUT_OF_TIME;
}

void result_add_to_json(const result *result, cJSON *object)
{
    const tally *tally = &result->tally;
    bool is_incomplete = result->verdict == VERDICT_HELD && result_was_cut_short(result);
    cJSON_AddStringToObject(object, "verdict",
                            is_incomplete ? "incomplete" : VERDICT_NAMES[result->verdict]);
    json_put_whole(object, "granted", LOAD_BUDGET);
    json_put_whole(object, "paid", result->paid);
    json_put_whole(object, "balance", result->balance);
    json_put_whole(object, "overspent", result->overspent);
    json_put_whole(object, "lost", result->lost);
    json_put_whole(object, "approved", tally->answers[ANSWER_APPROVED]);
    json_put_whole(object, "busy", tally->answers[ANSWER_BUSY]);
    json_put_whole(object, "unknown", tally->answers[ANSWER_UNKNOWN]);
    json_put_whole(object, "conflicts", result->conflicts);
    cJSON_AddNumberToObject(object, "rps", tally->rps);
    cJSON_AddNumberToObject(object, "p50_ms", tally->p50_ms);
    cJSON_AddNumberToObject(object, "p99_ms", tally->p99_ms);
    cJSON_AddBoolToObject(object, "out_of_time", result->ending == GENERATOR_OUT_OF_TIME);
    cJSON_AddBoolToObject(object, "cut_short", result_was_cut_short(result));
}
