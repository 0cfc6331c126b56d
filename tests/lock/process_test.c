/* The library is a guest in someone else's process. */
#include "tests/lock/support.h"

#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

/* Answers one request, having stopped reading: the client's next write breaks the pipe. */
static void *answer_once(void *socket)
{
    int *fd = socket;
    *fd = accept(*fd, NULL, NULL);
    char request[1024];
    recv(*fd, request, sizeof request, 0);
    dprintf(*fd, "+PONG\r\n"); /* A new connection starts with PING. */
    recv(*fd, request, sizeof request, 0);
    shutdown(*fd, SHUT_RD);
    dprintf(*fd, "-ERR leaving\r\n");
    return NULL;
}

static void a_broken_pipe_is_an_error_and_no_signal(void **state)
{
    (void)state;
    sigset_t pipe_signal;
    sigemptyset(&pipe_signal);
    sigaddset(&pipe_signal, SIGPIPE);
    signal(SIGPIPE, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &pipe_signal, NULL);

    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/deaf.sock", harness_folder());
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    assert_int_equal(bind(listener, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(listen(listener, 1), 0);
    int connection = listener;
    pthread_t server;
    assert_true(thread_start(&server, answer_once, &connection));

    char url[PATH_MAX];
    snprintf(url, sizeof url, "unix://%s", address.sun_path);
    dlock_client_close(door_client);
    dlock_client_open(&(dlock_client_options){.redis = url, .timeout_ms = TIMEOUT_MS},
                      &door_client);
    assert_fails(door_try((dlock_options){.kind = "lua"}), DLOCK_UNAVAILABLE, "leaving");
    pthread_join(server, NULL);
    assert_fails(door_try((dlock_options){.kind = "lua"}), DLOCK_UNAVAILABLE, "Broken pipe");
    close(connection);
    close(listener);
}

typedef struct {
    void (*handlers[NSIG])(int);
    int blocked[NSIG];
} signal_state;

static void read_signals(signal_state *state)
{
    memset(state, 0, sizeof *state);
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        state->handlers[number] = action.sa_handler;
        state->blocked[number] = sigismember(&mask, number);
    }
}

static void starting_every_thread_changes_no_handler_and_no_mask(void **state)
{
    (void)state;
    atomic_int losses = 0;
    signal_state before;
    signal_state after;
    signal(SIGPIPE, SIG_DFL);
    read_signals(&before);
    door_connect((dlock_client_options){0});
    dlock_hold *hold = door_hold((dlock_options){.on_lost = count_loss, .context = &losses});
    assert_int_equal(door_try((dlock_options){.wait_ms = BRIEF_MS}), DLOCK_BUSY);
    read_signals(&after);
    assert_memory_equal(&before, &after, sizeof before);
    dlock_hold_release(hold);
}

static void a_forked_child_cannot_use_its_parent_s_client_or_hold(void **state)
{
    (void)state;
    dlock_hold *hold = door_hold((dlock_options){0});
    pid_t process = fork();
    if (process == 0) {
        bool refused =
            door_try((dlock_options){0}) == DLOCK_INVALID &&
            dlock_hold_release(hold) == DLOCK_INVALID && dlock_hold_check(hold) == DLOCK_INVALID &&
            dlock_hold_remaining_ms(hold) == 0 && strstr(dlock_error_message(), "fork") != NULL;
        _exit(refused ? 0 : 1);
    }
    int status = -1;
    waitpid(process, &status, 0);
    assert_int_equal(status, 0);
    assert_int_equal(dlock_hold_release(hold), DLOCK_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_with_door(a_broken_pipe_is_an_error_and_no_signal),
        test_with_door(starting_every_thread_changes_no_handler_and_no_mask),
        test_with_door(a_forked_child_cannot_use_its_parent_s_client_or_hold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
