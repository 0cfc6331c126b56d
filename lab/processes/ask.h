/* Sends the lab's own commands to a Redis that the lab started. */
#pragma once

#include "clients/redis/client.h"
#include "lab/processes/process.h"

/* Long, so that a slow reply on a busy machine does not add a fault to a scenario. */
enum { LAB_TIMEOUT_MS = 20000 };

redis_client *ask_connect(const process *redis);
redis_client *ask_connect_url(const char *text);
/* One command on an open client. Its reply or error is written as text. */
const char *ask_client(redis_client *client, string_list command, char reply[STEP_TEXT_SIZE]);

/* Sends one command. Returns its reply or error, as text that lives until the end of the enclosing
 * block. */
#define ASK_REDIS(redis, ...) ask_command(redis, ARGV(__VA_ARGS__), (char[STEP_TEXT_SIZE]){0})
const char *ask_command(const process *redis, string_list command, char reply[STEP_TEXT_SIZE]);

/* Repeats the command until its reply contains `part`. A timeout ends the lab with an error. */
void ask_until_reply_contains(const process *redis, string_list command, const char *part);
/* Returns once a replica has everything that the master has now. */
void ask_until_replicated(const process *master);
