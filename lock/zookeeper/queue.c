#include "lock/zookeeper/queue.h"

#include "common/collections.h"
#include "lock/zookeeper/session.h"

#include <stdio.h>

enum { STEP_SIZE = 200 };

static const char MARK[] = "lock-";

typedef struct step {
    operation *op;
    char text[STEP_SIZE];
    zk_errand errand;
} step;

/* False if the caller has been abandoned. The deadline counts from when it may go on. */
static bool step_begin(step *step, const dlock_hold *hold, operation *op, int64_t session,
                       const char *verb, const char *path)
{
    zk_servers *servers = hold->servers;
    *step = (struct step){.op = op, .errand = {.servers = servers, .session = session}};
    text_append(step->text, sizeof step->text, "%s %s", verb, path);
    bool go_on = operation_begin_step(op, step->text);
    int64_t timeout_ms = op->timeout_ms > 0 ? op->timeout_ms : NEVER;
    step->errand.deadline_ms = clock_ms() + min(timeout_ms, servers->call_timeout_ms);
    return go_on;
}

/* DLOCK_LOST if the node or its session has gone. */
static dlock_status step_end(step *step, int code, const char *reply)
{
    operation *op = step->op;
    const char *hosts = step->errand.servers->hosts;
    operation_end_step(op, step->text, code == ZOK ? reply : zerror(code));
    if (code == ZOK)
        return DLOCK_OK;
    if (code == ZNONODE || code == ZSESSIONEXPIRED)
        return DLOCK_LOST;
    if (code == ZOPERATIONTIMEOUT || code == ZCONNECTIONLOSS)
        OPERATION_FAIL(op, FAILURE_UNKNOWN, "ZooKeeper at %s did not answer in time", hosts);
    else
        OPERATION_FAIL(op, FAILURE_REFUSED, "ZooKeeper at %s refused %s: %s", hosts, step->text,
                       zerror(code));
    return DLOCK_UNAVAILABLE;
}

static zk_ticket *ticket_new(dlock_hold *hold)
{
    zk_servers *servers = hold->servers;
    zk_ticket *ticket = malloc(sizeof *ticket);
    if (ticket == NULL)
        return NULL;
    *ticket = (zk_ticket){.wakeup = &hold->op->wakeup, .remove_at_ms = NEVER};
    char uuid[UUID_STR_LEN];
    random_uuid(uuid);
    snprintf(ticket->prefix, sizeof ticket->prefix, "_c_%s-%s", uuid, MARK);
    snprintf(ticket->owner, sizeof ticket->owner, "%s", hold->owner);
    zk_folder_of(hold->name, ticket->folder);
    pthread_mutex_lock(&servers->mutex);
    DL_APPEND(servers->tickets, ticket);
    pthread_mutex_unlock(&servers->mutex);
    return ticket;
}

/* They are containers, which the server removes some time after their last child. */
static int create_folders(zk_errand *errand, const char *folder)
{
    int code = zk_call(errand, ZK_CREATE_CONTAINER, folder);
    if (code == ZNONODE) {
        char top[ZK_FOLDER_SIZE];
        snprintf(top, sizeof top, "%.*s", (int)(strrchr(folder, '/') - folder), folder);
        code = zk_call(errand, ZK_CREATE_CONTAINER, top);
    }
    return code == ZNODEEXISTS ? ZOK : code;
}

/* Leaves ticket->node empty, with ZOK, if it is worth another try. */
static int try_to_create(zk_errand *errand, zk_ticket *ticket)
{
    int code = zk_connect(errand); /* An outage must not leave a doubtful node for each claim. */
    if (code != ZOK)
        return code;
    code = zk_call(errand, ZK_CREATE_IN_QUEUE, ZK_PATH(ticket->folder, ticket->prefix));
    ticket->session = errand->session;
    if (code == ZNONODE)
        return create_folders(errand, ticket->folder);
    if (code == ZOK)
        memcpy(ticket->node, errand->reply.node, sizeof ticket->node);
    if (code == ZCONNECTIONLOSS) { /* To create blindly again might queue us behind ourselves. */
        code = zk_find(errand, ticket);
        if (code == ZOK)
            code = zk_call(errand, ZK_STAT, ZK_PATH(ticket->folder, ticket->node));
    }
    if (code != ZOK)
        ticket->node[0] = '\0';
    ticket->czxid = errand->reply.czxid;
    return code == ZNONODE ? ZOK : code;
}

static int create(zk_errand *errand, zk_ticket *ticket)
{
    int code = ZOK;
    while (code == ZOK && ticket->node[0] == '\0') {
        code = clock_ms() < errand->deadline_ms ? try_to_create(errand, ticket) : ZOPERATIONTIMEOUT;
        if (code == ZSESSIONEXPIRED) { /* There is no place to lose yet. */
            ticket->session = errand->session = 0;
            code = ZOK;
        }
    }
    return code;
}

dlock_status queue_join(dlock_hold *hold, zk_ticket **joined)
{
    zk_ticket *ticket = *joined = ticket_new(hold);
    if (ticket == NULL) {
        OPERATION_FAIL(hold->op, FAILURE_NOT_SENT, "out of memory");
        return DLOCK_UNAVAILABLE;
    }
    step step;
    if (!step_begin(&step, hold, hold->op, 0, "create", ZK_PATH(ticket->folder, ticket->prefix)))
        return DLOCK_UNAVAILABLE;
    int code = create(&step.errand, ticket);
    ticket->unanswered = code != ZOK;
    return step_end(&step, code, code == ZOK ? ticket->node + strlen(ticket->prefix) : "");
}

/* What follows the last "lock-", or else the whole name. */
static const char *rank(const char *node)
{
    for (const char *mark; (mark = strstr(node, MARK)) != NULL;)
        node = mark + strlen(MARK);
    return node;
}

/* How many are ahead, or -1 if the ticket's own node is not among them. */
static int find_ahead(zk_servers *servers, zk_ticket *ticket, const struct String_vector *nodes)
{
    const char *mine = rank(ticket->node), *ahead = "";
    int count = 0;
    bool present = false;
    for (int i = 0; i < nodes->count; i++) {
        const char *node = nodes->data[i];
        present |= strcmp(node, ticket->node) == 0;
        if (strcmp(rank(node), mine) < 0 && (count++ == 0 || strcmp(rank(node), rank(ahead)) > 0))
            ahead = node;
    }
    pthread_mutex_lock(&servers->mutex);
    snprintf(ticket->ahead, sizeof ticket->ahead, "%s", ahead);
    pthread_mutex_unlock(&servers->mutex);
    return present ? count : -1;
}

static dlock_status lost_its_place(dlock_hold *hold)
{
    OPERATION_FAIL(
        hold->op, FAILURE_NOT_SENT,
        "its place in ZooKeeper's queue has gone: the session ended, or the node was deleted");
    return DLOCK_UNAVAILABLE;
}

dlock_status queue_look(dlock_hold *hold, zk_ticket *ticket)
{
    step step;
    if (!step_begin(&step, hold, hold->op, ticket->session, "ls", ticket->folder))
        return DLOCK_UNAVAILABLE;
    int code = zk_call(&step.errand, ZK_CHILDREN, ticket->folder);
    int ahead = find_ahead(hold->servers, ticket, &step.errand.reply.children);
    deallocate_String_vector(&step.errand.reply.children);
    if (strlen(ticket->ahead) == ZK_NODE_SIZE - 1) /* A stranger's node, too long to watch. */
        code = ZBADARGUMENTS;

    char reply[DECIMAL_SIZE + 8];
    snprintf(reply, sizeof reply, "%d ahead", ahead);
    dlock_status status =
        step_end(&step, code == ZOK && ahead < 0 ? ZNONODE : code, ahead == 0 ? "first" : reply);
    ticket->unanswered = status != DLOCK_OK;
    if (status == DLOCK_LOST)
        return lost_its_place(hold);
    return status == DLOCK_OK && ahead > 0 ? DLOCK_BUSY : status;
}

dlock_status queue_watch_ahead(dlock_hold *hold, zk_ticket *ticket)
{
    const char *path = ZK_PATH(ticket->folder, ticket->ahead);
    step step;
    if (!step_begin(&step, hold, hold->op, ticket->session, "watch", path))
        return DLOCK_UNAVAILABLE;
    dlock_status status = step_end(&step, zk_call(&step.errand, ZK_WATCH, path), "watching");
    ticket->unanswered = status == DLOCK_UNAVAILABLE;
    if (status == DLOCK_LOST) /* If it is the session that has gone, the next look finds out. */
        return DLOCK_OK;
    return status == DLOCK_OK ? DLOCK_BUSY : status;
}

/* With the mutex held. NULL once the lease has ended. */
static zk_ticket *ticket_of(const dlock_hold *hold)
{
    const zk_servers *servers = hold->servers;
    zk_ticket *each = servers->tickets;
    while (each != NULL && strcmp(each->owner, hold->owner) != 0)
        each = each->next;
    return each;
}

/* A held ticket may be freed at any time by the keeper, so its holder works from a copy. */
static zk_ticket copy_ticket(const dlock_hold *hold)
{
    zk_servers *servers = hold->servers;
    pthread_mutex_lock(&servers->mutex);
    const zk_ticket *ticket = ticket_of(hold);
    zk_ticket copy = ticket != NULL ? *ticket : (zk_ticket){0};
    pthread_mutex_unlock(&servers->mutex);
    return copy;
}

/* False if the lease has ended already. */
static bool extend_lease(const dlock_hold *hold)
{
    zk_servers *servers = hold->servers;
    pthread_mutex_lock(&servers->mutex);
    zk_ticket *ticket = ticket_of(hold);
    if (ticket != NULL)
        zk_remove_at(servers, ticket, clock_ms() + hold->lease_ms);
    pthread_mutex_unlock(&servers->mutex);
    return ticket != NULL;
}

static void drop_ticket(const dlock_hold *hold, bool node_may_remain)
{
    zk_servers *servers = hold->servers;
    pthread_mutex_lock(&servers->mutex);
    zk_ticket *ticket = ticket_of(hold);
    if (ticket != NULL && node_may_remain) {
        ticket->owner[0] = '\0';
        zk_remove_at(servers, ticket, 0);
    } else if (ticket != NULL) {
        DL_DELETE(servers->tickets, ticket);
        free(ticket);
    }
    pthread_mutex_unlock(&servers->mutex);
}

/* A lease cannot promise more than the session, whose timeout the server may have cut. */
static dlock_status start_lease(dlock_hold *hold, const zk_ticket *ticket)
{
    zk_servers *servers = hold->servers;
    pthread_mutex_lock(&servers->mutex);
    bool lives = zk_session_lives(servers, ticket->session);
    int64_t session_ms = lives ? servers->session->timeout_ms : 0;
    pthread_mutex_unlock(&servers->mutex);
    if (!lives)
        return lost_its_place(hold);
    if (hold->lease_ms > session_ms && !hold->renewal.renews) {
        OPERATION_FAIL(
            hold->op, FAILURE_NOT_SENT,
            "a lease of %s ms without renewal is longer than the ZooKeeper session's %s ms",
            DECIMAL(hold->lease_ms), DECIMAL(session_ms));
        return DLOCK_INVALID;
    }
    hold->lease_ms = min(hold->lease_ms, session_ms);
    extend_lease(hold);
    return DLOCK_OK;
}

dlock_status queue_settle(dlock_hold *hold, zk_ticket *ticket, dlock_status status)
{
    if (status == DLOCK_OK)
        status = start_lease(hold, ticket);
    if (status == DLOCK_OK || ticket == NULL)
        return status;
    if (ticket->session == 0 || ticket->unanswered)
        drop_ticket(hold, ticket->session != 0);
    else
        queue_leave(hold);
    return status;
}

int64_t queue_czxid(const dlock_hold *hold)
{
    return copy_ticket(hold).czxid;
}

dlock_status queue_renew(const dlock_hold *hold, operation *renewer)
{
    zk_ticket ticket = copy_ticket(hold);
    if (ticket.session == 0)
        return DLOCK_LOST;
    const char *path = ZK_PATH(ticket.folder, ticket.node);
    step step;
    if (!step_begin(&step, hold, renewer, ticket.session, "check", path))
        return DLOCK_UNAVAILABLE;
    dlock_status status = step_end(&step, zk_call(&step.errand, ZK_CHECK, path), "OK");
    return status == DLOCK_OK && !extend_lease(hold) ? DLOCK_LOST : status;
}

dlock_status queue_set_depth(dlock_hold *hold)
{
    zk_servers *servers = hold->servers;
    pthread_mutex_lock(&servers->mutex);
    const zk_ticket *ticket = ticket_of(hold);
    bool held = ticket != NULL && zk_session_lives(servers, ticket->session);
    pthread_mutex_unlock(&servers->mutex);
    return held && clock_ms() < hold->renewal.good_until_ms ? DLOCK_OK : DLOCK_LOST;
}

dlock_status queue_leave(dlock_hold *hold)
{
    zk_ticket ticket = copy_ticket(hold);
    if (ticket.session == 0)
        return DLOCK_LOST;
    const char *path = ZK_PATH(ticket.folder, ticket.node);
    step step;
    step_begin(&step, hold, hold->op, ticket.session, "delete", path); /* Even if abandoned. */
    int code = zk_call(&step.errand, ZK_DELETE, path);
    dlock_status status = step_end(&step, code == ZNONODE && step.errand.resent ? ZOK : code, "OK");
    drop_ticket(hold, status == DLOCK_UNAVAILABLE);
    return status;
}
