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

struct generator {
    CURLM *multi;
    char body[BODY_SIZE];
    client *clients;
    size_t client_count, in_flight;
    int64_t started_ms, progress_ms;
    int64_t *latencies_us;
    size_t sent, answered;
    tally tally;
};

generator *generator_open(const list *urls, const char *kmcode, size_t clients)
{
    generator *generator = harness_allocate(1, sizeof *generator);
    generator->multi = curl_multi_init();
    curl_multi_setopt(generator->multi, CURLMOPT_MAXCONNECTS, (long)clients);
    claim_body(generator->body, kmcode, CLAIM_JINE);
    generator->clients = harness_allocate(clients, sizeof *generator->clients);
    generator->client_count = clients;
    for (size_t i = 0; i < clients; i++)
        generator->clients[i].url = urls->items[i % urls->count];
    generator->latencies_us = harness_allocate(MAX_CLAIMS, sizeof *generator->latencies_us);
    generator->started_ms = generator->progress_ms = clock_ms();
    return generator;
}

static void send_claim(generator *generator, client *client)
{
    if (generator->sent == MAX_CLAIMS)
        return;
    http_prepare(&client->call, "POST", client->url, generator->body, ARGV(NULL));
    curl_easy_setopt(client->call.easy, CURLOPT_PRIVATE, client);
    curl_easy_setopt(client->call.easy, CURLOPT_TIMEOUT_MS, (long)CLAIM_TIMEOUT_MS);
    curl_multi_add_handle(generator->multi, client->call.easy);
    client->state = CLAIMING;
    client->sent_us = clock_us();
    generator->in_flight++;
    generator->sent++;
}

static answer count(tally *tally, const http_call *claim)
{
    answer answer = claim_answer(claim);
    tally->answers[answer]++;
    if (answer > ANSWER_BUSY && tally->unexpected_reply[0] == '\0')
        EXPLAIN(tally->unexpected_reply, "%.300s", claim->text);
    return answer;
}

void generator_count(generator *generator, const http_call *claim)
{
    count(&generator->tally, claim);
}

/* The longer no claim has got through, the longer a client pauses. So contention stays high while
 * claims are being paid, and clients that wait for a stalled lock leave the processor to other
 * runs. */
static int64_t pause_ms(const generator *generator)
{
    int64_t max_ms = min((clock_ms() - generator->progress_ms) / 2, MAX_PAUSE_MS);
    return max_ms / 2 + (int64_t)(generator->answered * 7919) % (max_ms / 2 + 1);
}

static void take_answer(generator *generator, const CURLMsg *message)
{
    client *client;
    curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &client);
    http_finish(&client->call, message->data.result);
    curl_multi_remove_handle(generator->multi, client->call.easy);
    generator->in_flight--;
    generator->latencies_us[generator->answered++] = clock_us() - client->sent_us;

    answer answer = count(&generator->tally, &client->call);
    if (answer < ANSWER_BUSY)
        generator->progress_ms = clock_ms();
    client->state = answer == ANSWER_INSUFFICIENT || answer == ANSWER_NO_BUDGET ? REFUSED : PAUSING;
    client->due_ms = clock_ms() + pause_ms(generator);
}

static void take_answers(generator *generator, int64_t wait_ms)
{
    curl_multi_poll(generator->multi, NULL, 0, (int)wait_ms, NULL);
    curl_multi_perform(generator->multi, &(int){0});
    for (CURLMsg *message; (message = curl_multi_info_read(generator->multi, &(int){0})) != NULL;)
        take_answer(generator, message);
}

/* False once every client has been refused. */
static bool advance(generator *generator)
{
    bool anyone_left = false;
    int64_t wait_ms = POLL_MS;
    int64_t now_ms = clock_ms();
    for (client *each = generator->clients; each < generator->clients + generator->client_count;
         each++) {
        if (each->state == PAUSING && each->due_ms <= now_ms)
            send_claim(generator, each);
        else if (each->state == PAUSING)
            wait_ms = min(wait_ms, each->due_ms - now_ms);
        anyone_left |= each->state != REFUSED;
    }
    take_answers(generator, wait_ms);
    return anyone_left;
}

void generator_run_for(generator *generator, int64_t duration_ms)
{
    for (int64_t end_ms = clock_ms() + duration_ms; clock_ms() < end_ms;)
        advance(generator);
}

static void await_answers(generator *generator)
{
    while (generator->in_flight > 0)
        take_answers(generator, POLL_MS);
}

static bool lone_claim_is_busy(generator *generator)
{
    await_answers(generator);
    int64_t busy_before = generator->tally.answers[ANSWER_BUSY];
    send_claim(generator, generator->clients);
    await_answers(generator);
    generator->progress_ms = clock_ms();
    return generator->tally.answers[ANSWER_BUSY] > busy_before;
}

/* A late write can put money back after a client was refused, so refused clients try again, until a
 * whole round pays nothing. */
generator_ending generator_run_to_the_end(generator *generator, int64_t stuck_after_ms)
{
    generator->progress_ms = clock_ms();
    int64_t approved_before_round = -1;
    while (clock_ms() < generator->started_ms + MAX_RUN_MS && generator->sent < MAX_CLAIMS) {
        if (clock_ms() > generator->progress_ms + stuck_after_ms && lone_claim_is_busy(generator))
            return GENERATOR_STUCK;
        if (advance(generator))
            continue;
        if (generator->tally.answers[ANSWER_APPROVED] == approved_before_round)
            return GENERATOR_BUDGET_SPENT;
        approved_before_round = generator->tally.answers[ANSWER_APPROVED];
        for (size_t i = 0; i < generator->client_count; i++)
            generator->clients[i].state = PAUSING;
    }
    await_answers(generator);
    return GENERATOR_OUT_OF_TIME;
}

static int compare_latencies(const void *one, const void *other)
{
    return (*(const int64_t *)one > *(const int64_t *)other) -
           (*(const int64_t *)one < *(const int64_t *)other);
}

tally generator_close(generator *generator)
{
    await_answers(generator);
    tally tally = generator->tally;
    qsort(generator->latencies_us, generator->answered, sizeof(int64_t), compare_latencies);
    size_t p50 = generator->answered / 2;
    size_t p99 = generator->answered * 99 / 100;
    int64_t rps = (int64_t)generator->answered * 1000 / (clock_ms() - generator->started_ms + 1);
    tally.p50_ms = (double)generator->latencies_us[p50] / 1000;
    tally.p99_ms = (double)generator->latencies_us[p99] / 1000;
    tally.rps = (double)rps;

    for (size_t i = 0; i < generator->client_count; i++)
        http_close(&generator->clients[i].call);
    curl_multi_cleanup(generator->multi);
    free(generator->latencies_us);
    free(generator->clients);
    free(generator);
    return tally;
}
