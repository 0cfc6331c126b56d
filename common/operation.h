/* A caller is one thread's errand, such as a claim. Every command, mutex and wait on that errand
 * passes through here, which is what lets an observer trace it or hold it still. */
#pragma once

#include "common/text.h"
#include "common/thread.h"

typedef enum {
    PHASE_ACQUIRE,
    PHASE_READ,
    PHASE_WORK,
    PHASE_WRITE,
    PHASE_RELEASE,
    PHASE_RENEW,
} phase;

typedef enum {
    FAILURE_NONE,
    FAILURE_NOT_SENT, /* Nothing happened. */
    FAILURE_REFUSED,  /* The server answered with an error. */
    FAILURE_UNKNOWN,  /* It may have run, or may yet. Sending it again may run it twice. */
} failure;

/* Called on the caller's thread with no connection or mutex held, so it may block.
 * Renewals come from the renewal thread, and reach `after` alone. */
typedef struct observer {
    /* False abandons the errand: this step is not taken. */
    bool (*before)(struct observer *self, phase phase, const char *step);
    void (*after)(struct observer *self, phase phase, const char *step, const char *reply);
    /* True if the observer did the waiting, for as long as it liked. */
    bool (*wait)(struct observer *self, phase phase, int64_t duration_ms);
} observer;

/* Starts as all zeroes, plus whichever of the first group of fields it needs. */
typedef struct operation {
    observer *observer;
    struct meter *meter;            /* Where its holds are counted. */
    bool (*gave_up)(void *context); /* Asked a few times a second during a wait for a lock. */
    void *context;
    /* May move on to the next phase and make its one command, which is then not sent: rider.h. */
    void (*rehearse_next)(struct operation *self);
    bool confirms_reads; /* With replicas to confirm its writes, its reads wait for them too. */
    int64_t timeout_ms;  /* Of each command, if it must be shorter than the client's. */

    phase phase;
    event wakeup;
    int64_t parked_ms;
    int64_t step_began_ms;
    struct redisReply *reply; /* The latest; the next command or caller_close frees it. */
    failure failure;
    bool unconfirmed; /* The latest command ran, but too few replicas said that they have it. */
    char error[MESSAGE_SIZE];

    struct packet *rehearsal;
    phase rider_phase;
    struct redisReply *rider_reply;
} operation;

void caller_close(operation *op);

/* The clock for this caller's deadlines. It stands still while an observer has it parked. */
int64_t operation_now_ms(const operation *op);

/* Around each step. If `operation_begin_step` is false, fail without taking the step. */
bool operation_begin_step(operation *op, const char *step);
void operation_end_step(operation *op, const char *step, const char *reply);

/* Every back-off and wait. It may end early, so look again at whatever was awaited.
 * False if the caller has given up. */
bool operation_wait(operation *op, int64_t duration_ms);
/* True once the bell has rung, and false at `until_ms` on the caller's clock or if it has given up.
 * To an observer that does the waiting, each look at the bell is this step. */
bool operation_await_wakeup(operation *op, const char *step, int64_t until_ms);
/* A wait that only an observer can cut short. */
void operation_sleep(operation *op, int64_t duration_ms);

#define OPERATION_FAIL(op, kind, ...) ((op)->failure = (kind), EXPLAIN((op)->error, __VA_ARGS__))
