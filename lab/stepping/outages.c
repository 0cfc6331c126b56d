/* The faults that strike a stage's servers. */
#include "lab/stepping/record.h"

void stage_cut(stage *stage)
{
    replication_cut(&stage->servers.replication);
    record_fault(stage, NOBODY, "replication is cut");
}

void stage_fail_over(stage *stage)
{
    record_time_passing(stage, 0);
    replication_fail_over(&stage->servers.replication);
    if (stage->history.scenario->min_replicas > 0)
        replication_rejoin(&stage->servers.replication);
    keyspace_follow_master(&stage->keyspace);
    record_outage(stage, "master killed; Sentinel promotes the replica");
}

void stage_down(stage *stage, int server)
{
    record_time_passing(stage, 0);
    process_kill(&stage->servers.redlock[server - 1]);
    record_outage(stage, URL("Redlock's server %d is down", server));
}

void stage_restart(stage *stage, int server)
{
    record_time_passing(stage, 0);
    process_restart(&stage->servers.redlock[server - 1]);
    record_outage(stage, URL("Redlock's server %d restarts empty", server));
}
