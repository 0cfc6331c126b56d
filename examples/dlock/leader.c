/* One of several processes leads, and the others stand by. A leader that loses its lock stops
 * leading, and stands by again. SIGTERM ends either of them cleanly.
 *
 *     cc leader.c -o leader $(pkg-config --cflags --libs dlock)
 *     ./leader REDIS_URL
 */
#include <dlock.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>

static dlock_cancellation standing_by;
static volatile sig_atomic_t is_stopping;
static sem_t something_happened;

static void on_stop_signal(int number)
{
    (void)number;
    is_stopping = true;
    dlock_cancel(&standing_by); /* NOLINT(*-signal-handler,cert-sig30-c): it is safe here. */
    sem_post(&something_happened);
}

/* It runs on a thread of the library's, so it only tells the main thread. */
static void on_lost(dlock_hold *hold, void *context)
{
    (void)hold;
    (void)context;
    sem_post(&something_happened);
}

static void lead(dlock_hold *hold)
{
    printf("leading, with token %lld\n", (long long)dlock_hold_token(hold));
    while (!is_stopping && dlock_hold_check(hold) == DLOCK_OK)
        sem_wait(&something_happened); /* Your work goes here. Send the token with each write. */
    puts(dlock_hold_release(hold) == DLOCK_LOST ? "lost the lead" : "gave up the lead");
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: leader REDIS_URL\n", stderr);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    sem_init(&something_happened, 0, 0);
    signal(SIGTERM, on_stop_signal);
    signal(SIGINT, on_stop_signal);

    /* If a leader dies, a standby takes over when this lease has ended. */
    dlock_options options = {.wait_ms = DLOCK_FOREVER,
                             .lease_ms = 3000,
                             .flags = DLOCK_RENEWED,
                             .on_lost = on_lost,
                             .cancellation = &standing_by};
    dlock_client *client;
    dlock_status status = dlock_client_open(&(dlock_client_options){.redis = argv[1]}, &client);
    while (status == DLOCK_OK && !is_stopping) {
        puts("standing by");
        dlock_hold *hold;
        if ((status = dlock_hold_acquire(client, "leader", &options, &hold)) == DLOCK_OK)
            lead(hold);
    }
    if (!is_stopping)
        fprintf(stderr, "%s\n", dlock_error_message());
    dlock_client_close(client);
    return is_stopping ? 0 : 1;
}
