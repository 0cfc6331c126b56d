/* Carries out the moves of a scenario: steps of a request, and faults. */
#include "lab/stepping/moves.h"

#include "lab/stepping/record.h"

#include <string.h>

enum { EXPIRY_POLL_MS = 10, MAX_EXTRA_LEASES = 10 };

void moves_step(stage *stage, int request)
{
    actor *actor = &stage->actors[request];
    if (!stage_is_running(stage, request))
        return;
    if (stage->short_leased != NO_REQUESTS)
        record_time_passing(stage, NO_REQUESTS);
    char phase[sizeof actor->next_phase];
    memcpy(phase, actor->next_phase, sizeof phase);
    int64_t began_ms = clock_ms();
    actor_step(actor);
    record_step(stage, request, phase);
    /* If the step took longer than a lease, a lock may have been taken and expired unseen. */
    if (stage->short_leased & REQUEST_BIT(request))
        stage->invalid_run |= clock_ms() - began_ms >= stage->history.short_lease_ms;
}

void moves_expire(stage *stage, int request)
{
    keyspace_expire(&stage->keyspace, request);
    record_time_passing(stage, REQUEST_BIT(request));
}

/* The requests whose lease should end if we wait: those that nobody renews. */
static request_set not_renewed(const stage *stage)
{
    request_set should_expire = 0;
    for (int request = 0; request < MAX_REQUESTS; request++) {
        if (!stage->history.variant->renewed || !stage_is_running(stage, request))
            should_expire |= REQUEST_BIT(request);
    }
    return should_expire;
}

void moves_outlast(stage *stage, int request, int64_t leases)
{
    int64_t lease_ms = stage->history.short_lease_ms;
    record_fault(stage, request, "%s lease%s pass%s", DECIMAL(leases), leases > 1 ? "s" : "",
                 leases > 1 ? "" : "es");
    clock_sleep_ms(leases * lease_ms);
    request_set should_expire = not_renewed(stage);
    record_time_passing(stage, should_expire);
    int64_t deadline_ms = clock_ms() + MAX_EXTRA_LEASES * lease_ms;
    while ((should_expire & REQUEST_BIT(request)) && stage_can_expire(stage, request) &&
           clock_ms() < deadline_ms) {
        clock_sleep_ms(EXPIRY_POLL_MS);
        record_time_passing(stage, should_expire);
    }
}

void moves_freeze(stage *stage, int request)
{
    record_time_passing(stage, NO_REQUESTS);
    process_freeze(stage_node(stage, request));
    stage->frozen |= stage_requests_on_node(stage, request);
    record_fault(stage, request, "frozen (SIGSTOP)");
}

void moves_thaw(stage *stage, int request)
{
    if (!(stage->frozen & REQUEST_BIT(request)))
        return;
    process_thaw(stage_node(stage, request));
    stage->frozen &= ~stage_requests_on_node(stage, request);
    record_fault(stage, request, "thaws (SIGCONT)");
}

void moves_kill(stage *stage, int request)
{
    process_kill(stage_node(stage, request));
    stage->frozen &= ~stage_requests_on_node(stage, request);
    for (int each = 0; each < MAX_REQUESTS; each++) {
        if (stage_requests_on_node(stage, request) & REQUEST_BIT(each))
            actor_on_node_killed(&stage->actors[each]);
    }
    record_fault(stage, request, "killed (SIGKILL)");
}

void moves_cut(stage *stage)
{
    replication_cut(&stage->servers.replication);
    record_fault(stage, NO_REQUEST, "replication is cut");
}

void moves_fail_over(stage *stage)
{
    record_time_passing(stage, NO_REQUESTS);
    replication_fail_over(&stage->servers.replication);
    if (stage->history.scenario->min_replicas > 0)
        replication_rejoin(&stage->servers.replication);
    keyspace_follow_master(&stage->keyspace);
    record_outage(stage, "master killed; Sentinel promotes the replica");
}

void moves_down(stage *stage, int server)
{
    record_time_passing(stage, NO_REQUESTS);
    process_kill(&stage->servers.lock_servers[server - 1]);
    record_outage(stage, FORMAT("Redlock's server %d is down", server));
}

void moves_restart(stage *stage, int server)
{
    record_time_passing(stage, NO_REQUESTS);
    process_restart(&stage->servers.lock_servers[server - 1]);
    record_outage(stage, FORMAT("Redlock's server %d restarts empty", server));
}
