/* Every group takes its names in the same order, so two groups never wait for each other.
 *
 * A program that takes single locks in another order could still do that. So a group keeps its
 * earlier names only for a while. Then it gives them back and starts again, with twice as long. */
#include "lock/group.h"

#include "lock/report.h"
#include "lock/tracker.h"

#include <stdlib.h>

enum { FIRST_ROUND_MS = 1000, LONGEST_ROUND_MS = 64000 };

typedef struct {
    dlock_hold hold; /* What the program gets. Of a hold it has only the token and the tracker. */
    hold_tracker tracker;
    bool has_reported_loss; /* Only the notifier's thread uses it. */
    size_t count;
    dlock_hold *members[];
} group;

bool group_is(const dlock_hold *hold)
{
    return hold->kind == NULL;
}

dlock_hold *group_member_at(const dlock_hold *hold, size_t index)
{
    if (!group_is(hold))
        return index == 0 ? (dlock_hold *)hold : NULL;
    const group *group = hold->state;
    return index < group->count ? group->members[index] : NULL;
}

static int compare_names(const void *one, const void *other)
{
    return strcmp(*(const char *const *)one, *(const char *const *)other);
}

/* Returns how many different names there are. */
static size_t sort_names(const char **names, size_t count)
{
    qsort(names, count, sizeof *names, compare_names);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        if (strcmp(names[i], names[kept - 1]) != 0)
            names[kept++] = names[i];
    }
    return kept;
}

/* Returns the worst status, and leaves its message. */
static dlock_status release_members(group *group, dlock_status worst)
{
    char message[MESSAGE_SIZE];
    text_copy(message, sizeof message, report_message);
    for (size_t i = 0; i < group->count; i++)
        single_stop_watching(group->members[i]);
    bool has_reason = worst != DLOCK_OK;
    while (group->count > 0) {
        dlock_status status = single_release(group->members[--group->count]);
        if (!has_reason && status != DLOCK_OK && worst != DLOCK_LOST) {
            worst = status;
            text_copy(message, sizeof message, report_message);
        }
    }
    return REPORT(worst, "%s", message);
}

/* It waits for the first name until the deadline, and for all the others for `round_ms`. */
static dlock_status take_members(group *group, const char *const *names, size_t count,
                                 int64_t deadline_ms, int64_t round_ms)
{
    dlock_options options = group->tracker.options;
    options.on_lost = NULL;
    while (group->count < count) {
        options.wait_ms = deadline_ms == NEVER ? DLOCK_FOREVER : max(deadline_ms - clock_ms(), 0);
        dlock_hold *member;
        dlock_status status =
            single_acquire(group->tracker.client, names[group->count], &options, &member);
        if (status != DLOCK_OK)
            return status;
        group->members[group->count++] = member;
        if (group->count > 1)
            continue;
        if (!member->is_renewed) /* Waiting must not use its lease up. */
            round_ms = min(round_ms, lease_left_ms(&member->tracker->lease) / 2);
        deadline_ms = min(deadline_ms, clock_ms() + round_ms);
    }
    return DLOCK_OK;
}

static dlock_status take_all(group *group, const char *const *names, size_t count)
{
    const dlock_options *options = &group->tracker.options;
    int64_t deadline_ms = options->wait_ms >= NEVER ? NEVER : clock_ms() + options->wait_ms;
    for (int64_t round_ms = FIRST_ROUND_MS;; round_ms = min(2 * round_ms, LONGEST_ROUND_MS)) {
        dlock_status status = take_members(group, names, count, deadline_ms, round_ms);
        if (status != DLOCK_BUSY || group->count == 0 || clock_ms() >= deadline_ms)
            return status;
        release_members(group, status);
    }
}

static void on_member_lost(dlock_hold *member, void *context)
{
    (void)member;
    group *group = context;
    if (!group->has_reported_loss)
        group->tracker.options.on_lost(&group->hold, group->tracker.options.context);
    group->has_reported_loss = true;
}

static dlock_status check_and_watch(group *group)
{
    for (size_t i = 0; i < group->count; i++) {
        if (single_check(group->members[i]) != DLOCK_OK) {
            text_append(report_message, MESSAGE_SIZE, ", before all the names were taken");
            return DLOCK_UNAVAILABLE;
        }
    }
    for (size_t i = 0; i < group->count && group->tracker.options.on_lost != NULL; i++) {
        if (!single_watch(group->members[i], on_member_lost, group))
            return DLOCK_UNAVAILABLE;
    }
    return DLOCK_OK;
}

dlock_status group_acquire(dlock_client *client, const char *const *names, size_t count,
                           const dlock_options *options, dlock_hold **held)
{
    for (size_t i = 0; i < count; i++) {
        if (single_find(options->owner, names[i]) != NULL)
            return REPORT(DLOCK_INVALID,
                          "owner: it holds %s already, so the names cannot be taken together",
                          names[i]);
    }
    group *group = calloc(1, sizeof *group + count * sizeof(dlock_hold *));
    if (group == NULL)
        return REPORT(DLOCK_UNAVAILABLE, "out of memory");
    group->hold.tracker = &group->tracker;
    group->hold.state = group;
    group->tracker.client = client;
    group->tracker.options = *options;

    const char *sorted[DLOCK_MAX_NAMES];
    memcpy(sorted, names, count * sizeof *names);
    dlock_status status = take_all(group, sorted, sort_names(sorted, count));
    for (size_t i = 0; i < group->count; i++) {
        if (strcmp(group->members[i]->name, names[0]) == 0)
            group->hold.token = group->members[i]->token;
    }
    if (status == DLOCK_OK)
        status = check_and_watch(group);
    if (status == DLOCK_OK) {
        *held = &group->hold;
        return DLOCK_OK;
    }
    release_members(group, status);
    free(group);
    return status;
}

dlock_status group_release(dlock_hold *hold)
{
    group *group = hold->state;
    dlock_status status = release_members(group, DLOCK_OK);
    free(group);
    return status;
}
