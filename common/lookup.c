#include "common/lookup.h"

#include "common/thread.h"

#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>

/* getaddrinfo has no timeout, so a name is looked up on a thread that the caller can leave behind.
 * Whichever of the two finishes last frees this. */
typedef struct {
    net_address address;
    endpoint_list found;
    const char *failure;
    event done;
    atomic_int users;
} lookup;

static const char *resolve(const net_address *address, endpoint_list *found)
{
    struct addrinfo *list;
    int status = getaddrinfo(address->host, DECIMAL(address->port),
                             &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &list);
    if (status != 0)
        return gai_strerror(status);
    for (const struct addrinfo *each = list; each != NULL && found->count < LOOKUP_MAX_ENDPOINTS;
         each = each->ai_next) {
        endpoint *endpoint = &found->each[found->count++];
        memcpy(&endpoint->address, each->ai_addr, each->ai_addrlen);
        endpoint->length = each->ai_addrlen;
    }
    freeaddrinfo(list);
    return NULL;
}

static void leave(lookup *lookup)
{
    if (--lookup->users == 0)
        free(lookup);
}

static void *run(void *argument)
{
    lookup *lookup = argument;
    lookup->failure = resolve(&lookup->address, &lookup->found);
    event_signal(&lookup->done);
    leave(lookup);
    return NULL;
}

static const char *resolve_on_thread(const net_address *address, int64_t deadline_ms,
                                     endpoint_list *found)
{
    lookup *lookup = calloc(1, sizeof *lookup);
    if (lookup == NULL)
        return "out of memory";
    lookup->address = *address;
    lookup->users = 2;
    pthread_t thread;
    if (!thread_start(&thread, run, lookup)) {
        free(lookup);
        return "out of threads";
    }
    pthread_detach(thread);
    const char *failure = "the look-up of its name timed out";
    if (event_wait(&lookup->done, deadline_ms)) {
        *found = lookup->found;
        failure = lookup->failure;
    }
    leave(lookup);
    return failure;
}

const char *lookup_endpoints(const net_address *address, int64_t deadline_ms, endpoint_list *found)
{
    found->count = 0;
    if (address->port != 0)
        return address_is_ip(address->host) ? resolve(address, found)
                                            : resolve_on_thread(address, deadline_ms, found);
    struct sockaddr_un path = {.sun_family = AF_UNIX};
    text_copy(path.sun_path, sizeof path.sun_path, address->host);
    memcpy(&found->each[0].address, &path, sizeof path);
    found->each[0].length = sizeof path;
    found->count = 1;
    return NULL;
}
