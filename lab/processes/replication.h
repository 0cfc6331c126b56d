/* A replica for a Redis of the lab's own, and a Sentinel that watches the two. */
#pragma once

#include "lab/processes/process.h"

/* Starts as all zeroes. */
typedef struct {
    process *master, *replica;
    process second, sentinel;
    char url[2 * PROCESS_URL_SIZE];
} replication;

/* The Sentinel promotes nobody until told, since a busy machine looks like a dead master. */
void replication_open(replication *replication, process *master);
/* Leaves the first master to its owner. */
void replication_close(replication *replication);

/* Lets the replica catch up, and from then on sends it nothing. */
void replication_cut(replication *replication);
/* Kills the master, and returns once the Sentinel has promoted the replica. */
void replication_fail_over(replication *replication);
/* The second half of that, for a Sentinel that has been set to act by itself. */
void replication_await_promotion(replication *replication);
/* Brings the dead master back as the replica. */
void replication_rejoin(replication *replication);
