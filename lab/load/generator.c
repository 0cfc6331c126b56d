#include "lab/load/generator.h"

#include "common/thread.h"
#include "lab/processes/harness.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_RUN_MS = 30000,
    CLAIM_TIMEOUT_MS = 20000,
    MAX_CLAIMS = 200000,
    MAX_PAUSE_MS = 250,
    POLL_MS = 10,
};

typedef struct {
    http_call call;
    const char *url;
    enum { PAUSING, CLAIMING, REFUSED } state;
    int64_t due_ms, sent_us;
} client;

struct crowd {
    CURLM *multi;
    char body[BODY_SIZE];
    client *clients;
    size_t client_count, in_flight;
    int64_t started_ms, progress_ms;
    int64_t *latencies_us;
    size_t sent, answered;
    tally tally;
};

crowd *crowd_open(const list *urls, const char *kmcode, size_t clients)
{
    crowd *crowd = harness_allocate(1, sizeof *crowd);
    crowd->multi = curl_multi_init();
    curl_multi_setopt(crowd->multi, CURLMOPT_MAXCONNECTS, (long)clients);
    claim_body(crowd->body, kmcode, CLAIM_JINE);
    crowd->clients = harness_allocate(clients, sizeof *crowd->clients);
    crowd->client_count = clients;
    for (size_t i = 0; i < clients; i++)
        crowd->clients[i].url = urls->items[i % urls->count];
    crowd->latencies_us = harness_allocate(MAX_CLAIMS, sizeof *crowd->latencies_us);
    crowd->started_ms = crowd->progress_ms = clock_ms();
    return crowd;
}

static void send_claim(crowd *crowd, client *client)
{
    if (crowd->sent == MAX_CLAIMS)
        return;
    http_prepare(&client->call, "POST", client->url, crowd->body, ARGV(NULL));
    curl_easy_setopt(client->call.easy, CURLOPT_PRIVATE, client);
    curl_easy_setopt(client->call.easy, CURLOPT_TIMEOUT_MS, (long)CLAIM_TIMEOUT_MS);
    curl_multi_add_handle(crowd->multi, client->call.easy);
    client->state = CLAIMING;
    client->sent_us = clock_us();
    crowd->in_flight++;
    crowd->sent++;
}

static answer count(tally *tally, const http_call *claim)
{
    answer answer = answer_of(claim);
    tally->answers[answer]++;
    if (answer > ANSWER_BUSY && tally->odd_reply[0] == '\0')
        EXPLAIN(tally->odd_reply, "%.300s", claim->text);
    return answer;
}

void crowd_count(crowd *crowd, const http_call *claim)
{
    count(&crowd->tally, claim);
}

/* The longer nothing has moved, the longer a client pauses. So contention stays fierce while money
 * flows, and a crowd before a stalled lock leaves the processor to other runs. */
static int64_t pause_ms(const crowd *crowd)
{
    int64_t most_ms = min((clock_ms() - crowd->progress_ms) / 2, MAX_PAUSE_MS);
    return most_ms / 2 + (int64_t)(crowd->answered * 7919) % (most_ms / 2 + 1);
}

static void take_answer(crowd *crowd, const CURLMsg *message)
{
    client *client;
    curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &client);
    http_finish(&client->call, message->data.result);
    curl_multi_remove_handle(crowd->multi, client->call.easy);
    crowd->in_flight--;
    crowd->latencies_us[crowd->answered++] = clock_us() - client->sent_us;

    answer answer = count(&crowd->tally, &client->call);
    if (answer < ANSWER_BUSY)
        crowd->progress_ms = clock_ms();
    client->state = answer == ANSWER_INSUFFICIENT || answer == ANSWER_NO_BUDGET ? REFUSED : PAUSING;
    client->due_ms = clock_ms() + pause_ms(crowd);
}

static void take_answers(crowd *crowd, int64_t wait_ms)
{
    curl_multi_poll(crowd->multi, NULL, 0, (int)wait_ms, NULL);
    curl_multi_perform(crowd->multi, &(int){0});
    for (CURLMsg *message; (message = curl_multi_info_read(crowd->multi, &(int){0})) != NULL;)
        take_answer(crowd, message);
}

/* False once every client has been refused. */
static bool advance(crowd *crowd)
{
    bool anyone_left = false;
    int64_t wait_ms = POLL_MS;
    int64_t now_ms = clock_ms();
    for (client *each = crowd->clients; each < crowd->clients + crowd->client_count; each++) {
        if (each->state == PAUSING && each->due_ms <= now_ms)
            send_claim(crowd, each);
        else if (each->state == PAUSING)
            wait_ms = min(wait_ms, each->due_ms - now_ms);
        anyone_left |= each->state != REFUSED;
    }
    take_answers(crowd, wait_ms);
    return anyone_left;
}

void crowd_run_for(crowd *crowd, int64_t duration_ms)
{
    for (int64_t end_ms = clock_ms() + duration_ms; clock_ms() < end_ms;)
        advance(crowd);
}

static void await_answers(crowd *crowd)
{
    while (crowd->in_flight > 0)
        take_answers(crowd, POLL_MS);
}

static bool lone_claim_is_busy(crowd *crowd)
{
    await_answers(crowd);
    int64_t busy_before = crowd->tally.answers[ANSWER_BUSY];
    send_claim(crowd, crowd->clients);
    await_answers(crowd);
    crowd->progress_ms = clock_ms();
    return crowd->tally.answers[ANSWER_BUSY] > busy_before;
}

/* A late write can put money back after a client was refused, so the refused come back, until a
 * whole round has been paid nothing. */
crowd_ending crowd_run_to_the_end(crowd *crowd, int64_t stuck_after_ms)
{
    crowd->progress_ms = clock_ms();
    int64_t approved_before_round = -1;
    while (clock_ms() < crowd->started_ms + MAX_RUN_MS && crowd->sent < MAX_CLAIMS) {
        if (clock_ms() > crowd->progress_ms + stuck_after_ms && lone_claim_is_busy(crowd))
            return CROWD_STUCK;
        if (advance(crowd))
            continue;
        if (crowd->tally.answers[ANSWER_APPROVED] == approved_before_round)
            return CROWD_SPENT_IT;
        approved_before_round = crowd->tally.answers[ANSWER_APPROVED];
        for (size_t i = 0; i < crowd->client_count; i++)
            crowd->clients[i].state = PAUSING;
    }
    await_answers(crowd);
    return CROWD_OUT_OF_TIME;
}

static int compare_latencies(const void *one, const void *other)
{
    return (*(const int64_t *)one > *(const int64_t *)other) -
           (*(const int64_t *)one < *(const int64_t *)other);
}

tally crowd_close(crowd *crowd)
{
    await_answers(crowd);
    tally tally = crowd->tally;
    qsort(crowd->latencies_us, crowd->answered, sizeof(int64_t), compare_latencies);
    size_t p50 = crowd->answered / 2;
    size_t p99 = crowd->answered * 99 / 100;
    int64_t rps = (int64_t)crowd->answered * 1000 / (clock_ms() - crowd->started_ms + 1);
    tally.p50_ms = (double)crowd->latencies_us[p50] / 1000;
    tally.p99_ms = (double)crowd->latencies_us[p99] / 1000;
    tally.rps = (double)rps;

    for (size_t i = 0; i < crowd->client_count; i++)
        http_close(&crowd->clients[i].call);
    curl_multi_cleanup(crowd->multi);
    free(crowd->latencies_us);
    free(crowd->clients);
    free(crowd);
    return tally;
}
