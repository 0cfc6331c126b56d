/* Asks several servers one thing at once. Each server has a thread and a pipelined connection, so
 * a stalled one holds up nobody else, and it gets its commands in the order they were asked. */
#pragma once

#include "clients/redis/call.h"
#include "lock/backend.h"
#include "lock/redlock/addresses.h"

typedef struct quorum quorum;
extern const backend redlock_backend; /* Its `servers` are a quorum. */

typedef uint32_t server_set; /* One bit for each, in the order of the URLs. */
enum { NO_SERVERS = 0 };

typedef enum {
    ANSWER_SILENT,
    ANSWER_YES,
    ANSWER_NO, /* Nil or 0. */
    ANSWER_DOWN,
    ANSWER_ERROR,
} answer;

typedef struct {
    const call *call;
    /* Servers that are waited for until `patience_ms`, unless they have lately been slow. */
    server_set awaited;
    int64_t patience_ms;
    /* While fewer than this have said yes or no, all are waited for, until `timeout_ms`. */
    int needed;
    int64_t timeout_ms;
    /* Servers that are sent it even after the round. The others' unsent copies are dropped. */
    server_set owed;
} question;

typedef struct {
    answer each[MAX_VOTERS];
    server_set reached;       /* Those that may have run it, or may yet. */
    char cause[MESSAGE_SIZE]; /* Why each that said neither yes nor no did not. */
} answers;

int quorum_size(const quorum *quorum);
void quorum_ask(quorum *quorum, const question *question, answers *answers);
