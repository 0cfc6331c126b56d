/* A real server of the lab's own, on a loopback port that stays reserved while it is down. */
#pragma once

#include "lab/processes/harness.h"

enum { PROCESS_MAX_ARGUMENTS = 48, PROCESS_URL_SIZE = 64 };

/* Starts as all zeroes. Set `port` first to choose one. */
typedef struct {
    int port;
    pid_t pid;
    char url[PROCESS_URL_SIZE];
    char folder[PATH_MAX]; /* Its data, and its output in `log`. */
    int reservation;
    int peer_reservations[2]; /* Optional: further ports, on which its peers reach it. */
    bool is_unprivileged;     /* Its folder is its `own_folder`: see spawn_options. */
    bool quits_by_itself;     /* As in spawn_options. */
    const char *ready_line;
    char *command[PROCESS_MAX_ARGUMENTS];
} process;

/* Each returns once the server is ready. If it does not start, the lab ends with an error. */
void process_start_redis(process *redis, string_list extra_arguments);
/* Starts the `reimbursed` that is in the same folder as this program. */
void process_start_node(process *node, const char *redis_url, string_list extra_flags);

/* For other servers: prepare, add the command, then restart. */
void process_prepare(process *process, const char *scheme, const char *ready_line);
void process_add_arguments(process *process, string_list more);
void process_clear_arguments(process *process);
/* Kills it if it runs, and starts it with the same command, port and folder. */
void process_restart(process *process);

void process_kill(process *process);
void process_freeze(const process *process);
void process_thaw(const process *process);
/* Kills it, and gives its port back. */
void process_close(process *process);

bool process_find_on_path(const char *program, char path[PATH_MAX]);
/* Reserves a free loopback port. A server that the lab starts can still listen on it. */
int process_reserve_port(int *reservation);
/* Sets the path of `reimbursed`, for a program in another folder, such as a test. */
void process_set_node_program(const char *path);
