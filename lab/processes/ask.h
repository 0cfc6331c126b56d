/* The lab's own words to a Redis that it started. */
#pragma once

#include "clients/redis/call.h"
#include "lab/processes/process.h"

/* A busy machine must not turn a slow reply into a failure that nobody scheduled. */
enum { LAB_TIMEOUT_MS = 20000 };

redis_client *connect_to(const process *redis);

/* One command. Its reply or error, as text that lives until the end of the enclosing block. */
#define ASK_REDIS(redis, ...) ask_redis_process(redis, ARGV(__VA_ARGS__), (char[STEP_TEXT_SIZE]){0})
const char *ask_redis_process(const process *redis, string_list command,
                              char reply[STEP_TEXT_SIZE]);

/* Repeats the command until its reply has `part`, or fails the rig. */
void await_reply(const process *redis, string_list command, const char *part);
/* Returns once a replica has everything that the master has now. */
void await_replica(const process *master);
