#include "lab/client/claim.h"

#include "common/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const SENTENCES[] = {
    [ANSWER_APPROVED] = "报销成功",
    [ANSWER_INSUFFICIENT] = "的剩余费用不足",
    [ANSWER_NO_BUDGET] = "没钱了",
    [ANSWER_BUSY] = "当前报销人数较多",
};

static answer answer_in(const char *text)
{
    for (size_t i = 0; i < COUNT(SENTENCES); i++) {
        if (strstr(text, SENTENCES[i]) != NULL)
            return (answer)i;
    }
    return ANSWER_UNKNOWN;
}

answer claim_answer(const http_call *claim)
{
    if (claim->status == 0)
        return claim->never_sent ? ANSWER_NOT_PAID : ANSWER_UNKNOWN;
    answer answer = answer_in(claim->text);
    if (answer == ANSWER_UNKNOWN && claim->json != NULL) {
        char *unescaped =
            cJSON_PrintUnformatted(claim->json); /* Some services write 报 as \u62a5. */
        answer = answer_in(unescaped != NULL ? unescaped : "");
        free(unescaped);
    }
    bool refused = (claim->status >= 400 && claim->status < 500) || claim->status == 503;
    return answer == ANSWER_UNKNOWN && refused ? ANSWER_NOT_PAID : answer;
}

void claim_new_kmcode(char kmcode[KMCODE_SIZE])
{
    char text[UUID_STR_LEN];
    random_uuid(text);
    snprintf(kmcode, KMCODE_SIZE, "overspend-%s", strrchr(text, '-') + 1);
}

const char *claim_body(char body[BODY_SIZE], const char *kmcode, int64_t jine)
{
    snprintf(body, BODY_SIZE, "{\"kmcode\":\"%s\",\"jine\":%s}", kmcode, DECIMAL(jine));
    return body;
}
