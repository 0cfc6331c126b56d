/* A replica for a Redis of the lab's own, and a Sentinel that watches the two. */
#pragma once

#include "lab/processes/process.h"

/* Starts as all zeroes. */
typedef struct {
    process *master, *replica;
    process second_redis, sentinel;
    char url[2 * PROCESS_URL_SIZE];
} replication;

/* The Sentinel fails over only on command. On a busy machine it could otherwise take a slow master
 * for a dead one. */
void replication_open(replication *replication, process *master);
/* Stops the replica and the Sentinel. The caller still owns the first master. */
void replication_close(replication *replication);

/* Lets the replica catch up, and from then on sends it nothing. */
void replication_cut(replication *replication);
/* Kills the master, and returns once the Sentinel has promoted the replica. */
void replication_fail_over(replication *replication);
/* Only waits for the promotion. For a Sentinel that has been set to fail over by itself. */
void replication_await_promotion(replication *replication);
/* Brings the dead master back as the replica. */
void replication_rejoin(replication *replication);
