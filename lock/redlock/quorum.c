#include "lock/redlock/quorum.h"

#include "common/collections.h"
#include "lock/client.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

enum { CLOSING_MS = 100 };

/* One server's copy of a question. */
typedef struct request {
    struct ballot *ballot;
    bool queued;
    answer answer;
    char *cause;
    struct request *prev, *next;
} request;

/* One round. It is freed by the last to need it, which may be a slow server's thread. */
typedef struct ballot {
    packet packet;
    server_set awaited;
    int needed;
    int64_t patient_until_ms;
    event wakeup;
    int users;
    request requests[MAX_VOTERS];
} ballot;

typedef struct {
    quorum *quorum;
    connection connection;
    request *queue;
    bool slow; /* A round gave up on it, and it has answered nothing promptly since. */
    event wakeup;
    pthread_t thread;
} voter;

struct quorum {
    pthread_mutex_t mutex; /* Of every queue and ballot. */
    addresses addresses;
    int64_t timeout_ms;
    atomic_bool closing;
    int size;
    voter voters[MAX_VOTERS];
};

int quorum_size(const quorum *quorum)
{
    return quorum->size;
}

static void ballot_leave(ballot *ballot)
{
    if (--ballot->users > 0)
        return;
    for (int i = 0; i < MAX_VOTERS; i++)
        free(ballot->requests[i].cause);
    free(ballot->packet.bytes);
    free(ballot);
}

static bool has_enough_votes(const quorum *quorum, const ballot *ballot)
{
    int votes = 0;
    for (int i = 0; i < quorum->size; i++)
        votes +=
            ballot->requests[i].answer == ANSWER_YES || ballot->requests[i].answer == ANSWER_NO;
    return votes >= ballot->needed;
}

static bool is_over(const quorum *quorum, const ballot *ballot)
{
    bool enough = has_enough_votes(quorum, ballot);
    bool patient = clock_ms() < ballot->patient_until_ms;
    for (int i = 0; i < quorum->size; i++) {
        bool awaited = patient && (ballot->awaited >> i & 1) && !quorum->voters[i].slow;
        if (ballot->requests[i].answer == ANSWER_SILENT && (awaited || !enough))
            return false;
    }
    return true;
}

/* Each server's thread */

static answer answer_in(const redisReply *reply)
{
    if (reply == NULL)
        return ANSWER_DOWN;
    if (reply->type == REDIS_REPLY_ERROR)
        return ANSWER_ERROR;
    bool yes = reply->type == REDIS_REPLY_STATUS ||
               (reply->type == REDIS_REPLY_INTEGER && reply->integer == 1);
    return yes ? ANSWER_YES : ANSWER_NO;
}

static void record(voter *voter, request *request, const redisReply *reply)
{
    ballot *ballot = request->ballot;
    pthread_mutex_lock(&voter->quorum->mutex);
    request->answer = answer_in(reply);
    if (request->answer == ANSWER_DOWN || request->answer == ANSWER_ERROR)
        request->cause = strdup(reply != NULL ? reply->str : voter->connection.error);
    if (reply != NULL && clock_ms() < ballot->patient_until_ms)
        voter->slow = false;
    if (is_over(voter->quorum, ballot))
        event_signal(&ballot->wakeup);
    ballot_leave(ballot);
    pthread_mutex_unlock(&voter->quorum->mutex);
}

/* Waits in slices, so that a stalled server does not keep the client from closing. */
static redisReply *receive(voter *voter, int64_t deadline_ms)
{
    connection *connection = &voter->connection;
    redisReply *reply = connection_take(connection);
    if (reply != NULL || connection->context == NULL)
        return reply;
    struct pollfd socket = {.fd = connection->context->fd, .events = POLLIN};
    while (poll(&socket, 1, CLOSING_MS) <= 0 && clock_ms() < deadline_ms) {
        if (voter->quorum->closing)
            deadline_ms = 0;
    }
    return connection_receive(connection, deadline_ms);
}

/* The connection outlasts a round's patience, so that a delete follows its SET down one socket. */
static void serve(voter *voter, request *batch)
{
    quorum *quorum = voter->quorum;
    int64_t deadline_ms = clock_ms() + (quorum->closing ? CLOSING_MS : quorum->timeout_ms);
    packet whole = {0};
    request *each, *following;
    DL_FOREACH (batch, each)
        packet_add_packet(&whole, &each->ballot->packet);
    if (connection_ensure(&voter->connection, deadline_ms))
        connection_send(&voter->connection, &whole, deadline_ms); /* If it fails, so do replies. */
    free(whole.bytes);
    DL_FOREACH_SAFE (batch, each, following) {
        redisReply *reply = receive(voter, deadline_ms);
        record(voter, each, reply);
        freeReplyObject(reply);
    }
}

static request *take_queue(voter *voter)
{
    pthread_mutex_lock(&voter->quorum->mutex);
    request *batch = voter->queue;
    voter->queue = NULL;
    for (request *each = batch; each != NULL; each = each->next)
        each->queued = false;
    pthread_mutex_unlock(&voter->quorum->mutex);
    return batch;
}

static void *run(void *argument)
{
    voter *voter = argument;
    for (bool last = false; !last;) {
        event_wait(&voter->wakeup, NEVER);
        last = voter->quorum->closing;
        request *batch = take_queue(voter);
        if (batch != NULL)
            serve(voter, batch);
    }
    connection_close(&voter->connection);
    return NULL;
}

/* A round */

static void hand_out(quorum *quorum, ballot *ballot)
{
    pthread_mutex_lock(&quorum->mutex);
    for (int i = 0; i < quorum->size; i++) {
        ballot->requests[i] = (request){.ballot = ballot, .queued = true};
        DL_APPEND(quorum->voters[i].queue, &ballot->requests[i]);
    }
    pthread_mutex_unlock(&quorum->mutex);
    for (int i = 0; i < quorum->size; i++)
        event_signal(&quorum->voters[i].wakeup);
}

static void explain(const voter *voter, const request *request, char *cause)
{
    const char *why = request->cause != NULL ? request->cause : "timed out";
    text_append(cause, MESSAGE_SIZE, "%s", *cause != '\0' ? "; " : "");
    if (request->answer != ANSWER_DOWN)
        text_append(cause, MESSAGE_SIZE,
                    "Redis at %s %s: ", ADDRESS_TEXT(voter->connection.address),
                    request->answer == ANSWER_ERROR ? "refused" : "did not answer");
    text_append(cause, MESSAGE_SIZE, "%s", why);
}

static void collect(quorum *quorum, ballot *ballot, server_set owed, answers *answers)
{
    /* If too few answered, it may be this process that was stopped. */
    bool others_were_faster =
        clock_ms() >= ballot->patient_until_ms && has_enough_votes(quorum, ballot);
    for (int i = 0; i < quorum->size; i++) {
        voter *voter = &quorum->voters[i];
        request *request = &ballot->requests[i];
        answers->each[i] = request->answer;
        if (request->answer != ANSWER_YES && request->answer != ANSWER_NO) {
            explain(voter, request, answers->cause);
            voter->slow |= others_were_faster;
        }
        if (request->queued && !(owed >> i & 1)) {
            DL_DELETE(voter->queue, request);
            ballot->users--;
        } else {
            answers->reached |= 1U << i;
        }
    }
}

void quorum_ask(quorum *quorum, const question *question, answers *answers)
{
    memset(answers, 0, sizeof *answers);
    ballot *ballot = malloc(sizeof *ballot);
    if (ballot == NULL) {
        EXPLAIN(answers->cause, "out of memory");
        return;
    }
    int64_t deadline_ms = clock_ms() + question->timeout_ms;
    *ballot = (struct ballot){.awaited = question->awaited,
                              .needed = question->needed,
                              .patient_until_ms = clock_ms() + question->patience_ms,
                              .users = quorum->size + 1};
    /* A script goes in full: after the round, nobody is there to mend a NOSCRIPT. */
    call_pack(question->call, true, &ballot->packet);
    hand_out(quorum, ballot);

    event_wait(&ballot->wakeup, ballot->patient_until_ms);
    pthread_mutex_lock(&quorum->mutex);
    while (!is_over(quorum, ballot) && clock_ms() < deadline_ms) {
        pthread_mutex_unlock(&quorum->mutex);
        bool patient = clock_ms() < ballot->patient_until_ms;
        event_wait(&ballot->wakeup, patient ? ballot->patient_until_ms : deadline_ms);
        pthread_mutex_lock(&quorum->mutex);
    }
    collect(quorum, ballot, question->owed, answers);
    ballot_leave(ballot);
    pthread_mutex_unlock(&quorum->mutex);
}

/* The backend */

static void quorum_close(void *servers)
{
    quorum *quorum = servers;
    quorum->closing = true;
    for (int i = 0; i < quorum->size; i++)
        event_signal(&quorum->voters[i].wakeup);
    for (int i = 0; i < quorum->size; i++)
        pthread_join(quorum->voters[i].thread, NULL);
    pthread_mutex_destroy(&quorum->mutex);
    free(quorum);
}

static bool start_voters(quorum *quorum, char *error)
{
    for (int i = 0; i < quorum->addresses.count; i++) {
        voter *voter = &quorum->voters[i];
        voter->quorum = quorum;
        voter->connection.address = &quorum->addresses.each[i].address;
        voter->connection.login = &quorum->addresses.each[i].login;
        if (!thread_start(&voter->thread, run, voter))
            return FAIL(error, "cannot start a thread");
        quorum->size++;
    }
    return true;
}

static void *quorum_open(const char *address, const dlock_client *client, char error[MESSAGE_SIZE])
{
    quorum *quorum = calloc(1, sizeof *quorum);
    if (quorum == NULL) {
        EXPLAIN(error, "out of memory");
        return NULL;
    }
    pthread_mutex_init(&quorum->mutex, NULL);
    quorum->timeout_ms = client->timeout_ms;
    if (addresses_parse(address, &quorum->addresses, error) && start_voters(quorum, error))
        return quorum;
    quorum_close(quorum);
    return NULL;
}

const backend redlock_backend = {.id = BACKEND_REDLOCK, .open = quorum_open, .close = quorum_close};
