#include "clients/redis/pipeline.h"

#include "common/collections.h"

typedef struct exchange {
    operation *op;
    const packet *packet;
    enum { QUEUED, TAKEN, LEADS } state;
    int64_t timeout_ms, deadline_ms;
    struct exchange *sent_batch; /* Which it leads, if the last leader has sent it. */
    event wakeup;
    struct exchange *prev, *next;
} exchange;

void pipeline_init(pipeline *pipeline, const net_address *address, const redis_login *login,
                   int min_replicas)
{
    *pipeline = (struct pipeline){.connection = {.address = address, .login = login},
                                  .min_replicas = min_replicas};
    pthread_mutex_init(&pipeline->mutex, NULL);
}

void pipeline_close(pipeline *pipeline)
{
    connection_close(&pipeline->connection);
    pthread_mutex_destroy(&pipeline->mutex);
}

static bool send_batch(pipeline *pipeline, const exchange *batch, int64_t deadline_ms)
{
    if (batch->next == NULL && pipeline->min_replicas == 0)
        return connection_send(&pipeline->connection, batch->packet, deadline_ms);
    packet whole = {0};
    for (; batch != NULL; batch = batch->next)
        packet_add_packet(&whole, batch->packet);
    if (pipeline->min_replicas > 0) {
        int64_t half_ms = (deadline_ms - clock_ms()) / 2; /* The other half is for its answer. */
        packet_add(&whole, ARGV("WAIT", DECIMAL(pipeline->min_replicas),
                                DECIMAL(half_ms > 0 ? half_ms : 1)));
    }
    bool sent = connection_send(&pipeline->connection, &whole, deadline_ms);
    free(whole.bytes);
    return sent;
}

static void receive_replies(connection *connection, const exchange *exchange, int64_t deadline_ms)
{
    operation *op = exchange->op;
    const packet *packet = exchange->packet;
    for (int i = packet->has_rider; i < packet->command_count; i++) {
        redisReply *reply = connection_receive(connection, deadline_ms);
        if (reply == NULL) {
            OPERATION_FAIL(op, FAILURE_UNKNOWN, "%s", connection->error);
            return;
        }
        if (op->reply != NULL && op->reply->type == REDIS_REPLY_ERROR) {
            freeReplyObject(reply);
        } else {
            freeReplyObject(op->reply);
            op->reply = reply;
        }
    }
    if (packet->has_rider)
        op->rider_reply = connection_receive(connection, deadline_ms);
}

static void receive_confirmation(pipeline *pipeline, const exchange *batch, int64_t deadline_ms)
{
    redisReply *replicas = connection_receive(&pipeline->connection, deadline_ms);
    for (; batch != NULL; batch = batch->next)
        batch->op->unconfirmed = replicas == NULL || replicas->integer < pipeline->min_replicas;
    freeReplyObject(replicas);
}

static void receive_batch(pipeline *pipeline, const exchange *batch, int64_t deadline_ms)
{
    for (const exchange *each = batch; each != NULL; each = each->next)
        receive_replies(&pipeline->connection, each, deadline_ms);
    if (pipeline->min_replicas > 0)
        receive_confirmation(pipeline, batch, deadline_ms);
}

/* False if nothing was sent, which every caller is then told. */
static bool connect_and_send(pipeline *pipeline, const exchange *batch, int64_t deadline_ms)
{
    if (connection_ensure(&pipeline->connection, deadline_ms)) {
        send_batch(pipeline, batch, deadline_ms); /* If it fails, so does each receive. */
        return true;
    }
    for (; batch != NULL; batch = batch->next)
        OPERATION_FAIL(batch->op, FAILURE_NOT_SENT, "%s", pipeline->connection.error);
    return false;
}

static exchange *take_queue(pipeline *pipeline, const exchange *leader)
{
    pthread_mutex_lock(&pipeline->mutex);
    exchange *batch = pipeline->queue;
    pipeline->queue = NULL;
    for (exchange *each = batch; each != NULL; each = each->next)
        each->state = each == leader ? LEADS : TAKEN;
    pthread_mutex_unlock(&pipeline->mutex);
    return batch;
}

/* While the connection is good, the next batch goes out at once, so that Redis need not wait for
 * the next thread to wake. That thread then only reads. */
static void hand_over(pipeline *pipeline)
{
    pthread_mutex_lock(&pipeline->mutex);
    exchange *next = pipeline->queue;
    pipeline->in_use = next != NULL;
    if (next != NULL)
        next->state = LEADS;
    pthread_mutex_unlock(&pipeline->mutex);
    if (next == NULL)
        return;
    if (pipeline->connection.context != NULL) {
        next->sent_batch = take_queue(pipeline, next);
        next->deadline_ms = clock_ms() + next->timeout_ms;
        send_batch(pipeline, next->sent_batch, next->deadline_ms);
    }
    event_signal(&next->wakeup);
}

/* True if this thread is to lead the next batch; otherwise its exchange is over. */
static bool await_turn(pipeline *pipeline, exchange *mine, int64_t deadline_ms)
{
    if (event_wait(&mine->wakeup, deadline_ms))
        return mine->state == LEADS;

    pthread_mutex_lock(&pipeline->mutex);
    bool still_queued = mine->state == QUEUED;
    if (still_queued)
        DL_DELETE(pipeline->queue, mine);
    pthread_mutex_unlock(&pipeline->mutex);
    if (still_queued) {
        OPERATION_FAIL(mine->op, FAILURE_NOT_SENT, "Redis at %s did not answer: timed out",
                       ADDRESS_TEXT(pipeline->connection.address));
        return false;
    }
    event_wait(&mine->wakeup, NEVER); /* The sender has a deadline of its own. */
    return mine->state == LEADS;
}

void pipeline_exchange(pipeline *pipeline, operation *op, const packet *packet, int64_t timeout_ms)
{
    caller_close(op);
    op->failure = FAILURE_NONE;
    op->unconfirmed = false;
    if (packet->out_of_memory) {
        OPERATION_FAIL(op, FAILURE_NOT_SENT, "out of memory");
        return;
    }

    exchange mine = {.op = op, .packet = packet, .state = QUEUED, .timeout_ms = timeout_ms};
    pthread_mutex_lock(&pipeline->mutex);
    DL_APPEND(pipeline->queue, &mine);
    bool idle = !pipeline->in_use;
    pipeline->in_use = true;
    pthread_mutex_unlock(&pipeline->mutex);
    if (!idle && !await_turn(pipeline, &mine, clock_ms() + timeout_ms))
        return;

    exchange *batch = mine.sent_batch;
    if (batch == NULL) {
        batch = take_queue(pipeline, &mine);
        mine.deadline_ms = clock_ms() + timeout_ms;
    }
    if (mine.sent_batch != NULL || connect_and_send(pipeline, batch, mine.deadline_ms))
        receive_batch(pipeline, batch, mine.deadline_ms);
    hand_over(pipeline);
    exchange *each, *following;
    DL_FOREACH_SAFE (batch, each, following) {
        if (each != &mine)
            event_signal(&each->wakeup);
    }
}
