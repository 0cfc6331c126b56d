/* A claim, and the ways to take its amount off a balance. */
#pragma once

#include "service/service.h"

typedef struct {
    char id[ID_SIZE], variant[ID_SIZE], node[NODE_SIZE];
    int64_t jine, balance;
} approval;

typedef struct claim {
    const service *service;
    const struct variant *variant;
    char kmcode[MAX_KMCODE_BYTES + 1];
    int64_t jine;
    char key[IDEMPOTENCY_KEY_SIZE]; /* Its Idempotency-Key, or empty. */
    const char *id;
    int64_t work_ms;
    operation op;

    bool too_many_waiters; /* It was refused without trying the lock. */
    dlock_hold *hold;
    int64_t balance;  /* As it was read; once approved, what was left. */
    approval earlier; /* What its key was paid, if it has been. */
} claim;

typedef struct {
    const char *name;
    bool idempotent;       /* It pays a key once at most. */
    bool read_is_harmless; /* It is one command that needs no hold and writes nothing. */
    /* Fills in claim->balance. NULL if the write looks for itself. */
    outcome (*read)(claim *claim);
    outcome (*write)(claim *claim);
} debit;

extern const debit debit_plain, debit_fenced, debit_atomic;

outcome reimburse(claim *claim);

/* Runs a debit's script on the claim's keys, and keeps the balance or the earlier approval. */
outcome claim_eval(claim *claim, const redis_script *script, string_list arguments);
/* Fills in claim->earlier from a script's answer. */
void claim_take_record(claim *claim, redisReply *const *record);
/* Of a claim that has been paid. */
approval claim_approval(const claim *claim);
