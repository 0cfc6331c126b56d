/* local: a mutex for each account, inside this process. Java's `synchronized`.
 *
 * Mends:       the race in 01-none.c. The threads of one process now take turns.
 * Breaks when: there is a second process, which has mutexes of its own.
 * See it:      $ overspend scenario race --variant local
 */
#include "common/collections.h"
#include "lock/kind.h"

/* In Java: a Map<String, Object>, and synchronized (map.get(name)) { ... }. */
typedef struct {
    char name[DLOCK_NAME_SIZE];
    pthread_mutex_t mutex;
    int users; /* Threads that hold it or wait for it. The last one removes the entry. */
    UT_hash_handle hh;
} named_mutex;

static named_mutex *map;
static pthread_mutex_t map_mutex = PTHREAD_MUTEX_INITIALIZER;

/* NULL if memory ran out. */
static named_mutex *map_find_or_add(const char *name)
{
    named_mutex *entry;
    pthread_mutex_lock(&map_mutex);
    HASH_FIND_STR(map, name, entry);
    if (entry == NULL && (entry = calloc(1, sizeof *entry)) != NULL) {
        text_copy(entry->name, sizeof entry->name, name);
        pthread_mutex_init(&entry->mutex, NULL);
        HASH_ADD_OR_FREE(map, name, entry);
    }
    if (entry != NULL)
        entry->users++;
    pthread_mutex_unlock(&map_mutex);
    return entry;
}

static void map_remove_if_unused(named_mutex *entry)
{
    pthread_mutex_lock(&map_mutex);
    if (--entry->users == 0) {
        HASH_DEL(map, entry);
        free(entry);
    }
    pthread_mutex_unlock(&map_mutex);
}

typedef struct {
    named_mutex *entry;
} local_state;

static dlock_status local_acquire(dlock_hold *hold)
{
    local_state *state = hold->state;
    state->entry = map_find_or_add(hold->name);
    if (state->entry == NULL)
        return DLOCK_UNAVAILABLE;
    /* pthread_mutex_lock, which gives up at the request's deadline. */
    if (operation_lock_mutex(hold->op, &state->entry->mutex))
        return DLOCK_OK;
    map_remove_if_unused(state->entry);
    return DLOCK_BUSY;
}

static dlock_status local_release(dlock_hold *hold)
{
    local_state *state = hold->state;
    operation_unlock_mutex(hold->op, &state->entry->mutex);
    map_remove_if_unused(state->entry);
    return DLOCK_OK;
}

const dlock_kind dlock_local = {
    .name = "local",
    .acquire = local_acquire,
    .release = local_release,
    .needs_no_server = true,
    .state_size = sizeof(local_state),
};
