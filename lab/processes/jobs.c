#include "lab/processes/jobs.h"

#include "common/thread.h"
#include "lab/messages/language.h"
#include "lab/processes/harness.h"

typedef struct {
    size_t count;
    atomic_size_t next, working;
    event all_done;
    void (*job)(void *context, size_t index);
    void *context;
    language language; /* Of the thread that asked. */
} job_queue;

static void *take_jobs(void *argument)
{
    job_queue *queue = argument;
    language_set_for_thread(LANGUAGE_NAMES[queue->language]);
    for (size_t index; (index = queue->next++) < queue->count;)
        queue->job(queue->context, index);
    if (--queue->working == 0)
        event_signal(&queue->all_done);
    return NULL;
}

void jobs_run(size_t count, size_t threads, void (*job)(void *context, size_t index), void *context)
{
    job_queue queue = {.count = count,
                       .working = threads,
                       .job = job,
                       .context = context,
                       .language = language_current()};
    for (size_t i = 0; i < threads; i++)
        harness_start_thread(take_jobs, &queue);
    if (threads > 0)
        event_wait(&queue.all_done, NEVER);
}
