#include "lab/load/chart.h"

#include "lab/client/http.h"
#include "lab/processes/ask.h"

#include <stdlib.h>

enum { SAMPLE_MS = 40, GAP_MS = 2000 };

static int64_t number_in(const redisReply *reply)
{
    return reply->str != NULL ? strtoll(reply->str, NULL, 10) : 0;
}

static bool read_redis(chart *chart, account_state *account)
{
    operation op = {0};
    string_list paid = ARGV("HGET", FORMAT("budget:{%s}", chart->kmcode), "paid");
    redis_call both = {.transaction = (string_list[]){paid, ARGV("GET", chart->kmcode), NULL}};
    redis_result result = redis_send(chart->redis, &op, &both);
    const redisReply *reply = result.reply;
    bool answered = reply != NULL;
    if (answered)
        *account = (account_state){.total_paid = number_in(reply->element[0]),
                                   .balance = number_in(reply->element[1])};
    redis_result_free(&result);
    return answered;
}

/* Reads from the store directly, because a node may be frozen. */
static void take_sample(chart *chart)
{
    const servers *servers = chart->servers;
    account_state account;
    if (servers->store->read != NULL)
        account = servers->store->read(servers->database, chart->kmcode, NULL);
    else if (!read_redis(chart, &account))
        return;
    size_t count = chart->count;
    if (count < MAX_SAMPLES) {
        chart->samples[count].at_ms = clock_ms() - chart->began_ms;
        chart->samples[count].paid = account.total_paid;
        chart->samples[count].balance = account.balance;
        chart->count = count + 1;
    }
}

static void *keep_sampling(void *argument)
{
    chart *chart = argument;
    while (!event_wait(&chart->stop, clock_ms() + SAMPLE_MS))
        take_sample(chart);
    return NULL;
}

void chart_start(chart *chart, const servers *servers, const char *kmcode)
{
    chart->servers = servers;
    chart->redis = ask_connect(&servers->redis);
    chart->kmcode = kmcode;
    chart->began_ms = clock_ms();
    take_sample(chart);
    if (!thread_start(&chart->thread, keep_sampling, chart))
        harness_fail("cannot start a thread");
}

void chart_stop(chart *chart)
{
    event_signal(&chart->stop);
    pthread_join(chart->thread, NULL);
    take_sample(chart);
    redis_close(chart->redis);
}

bool chart_has_gap(const chart *chart)
{
    for (size_t i = 1; i < chart->count; i++) {
        if (chart->samples[i].at_ms - chart->samples[i - 1].at_ms > GAP_MS)
            return true;
    }
    return false;
}

void chart_add_to_json(const chart *chart, cJSON *object)
{
    cJSON *samples = cJSON_AddArrayToObject(object, "samples");
    for (size_t i = 0, count = chart->count; i < count; i++) {
        double sample[] = {(double)chart->samples[i].at_ms, (double)chart->samples[i].paid,
                           (double)chart->samples[i].balance};
        cJSON_AddItemToArray(samples, cJSON_CreateDoubleArray(sample, COUNT(sample)));
    }
    if (chart->fault_from_ms == 0) {
        cJSON_AddNullToObject(object, "fault");
        return;
    }
    cJSON *fault = cJSON_AddObjectToObject(object, "fault");
    int64_t to_ms = chart->fault_to_ms;
    json_put_whole(fault, "from_ms", chart->fault_from_ms - chart->began_ms);
    json_put_whole(fault, "to_ms", (to_ms != 0 ? to_ms : clock_ms()) - chart->began_ms);
}
