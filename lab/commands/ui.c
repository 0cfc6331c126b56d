/* overspend ui */
#include "common/listen.h"
#include "common/random.h"
#include "lab/commands/commands.h"
#include "lab/messages/message.h"
#include "lab/output.h"
#include "lab/page/api.h"
#include "lab/page/server.h"
#include "lab/page/worker.h"
#include "lab/processes/harness.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEFAULT_PORT = 8090 };

static char token[UUID_STR_LEN];

static void serve_the_page(const options *options)
{
    net_address address;
    if (!listen_parse_address(options->listen ? options->listen : "127.0.0.1", DEFAULT_PORT,
                              &address))
        MESSAGE_FAIL("break_listen_takes", "port", DECIMAL(DEFAULT_PORT));
    if (!address_is_loopback(address.host))
        random_uuid(token);
    /* If Redis or the service cannot start, the terminal says so now. */
    api_catalog_of(NULL, (char[MESSAGE_SIZE]){0});
    worker_set_arguments(options->argv);

    address.port = page_server_start(&address, token, false);
    if (address_is_any(address.host))
        snprintf(address.host, sizeof address.host, "127.0.0.1");
    puts(MESSAGE(
        "break_open", "url",
        FORMAT("http://%s/%s%s", ADDRESS_TEXT(&address), *token != '\0' ? "?token=" : "", token)));
}

static void serve_as_a_worker(void)
{
    random_uuid(token);
    int port = page_server_start(&(net_address){.host = "127.0.0.1"}, token, true);
    printf(WORKER_READY_FORMAT, port, token);
}

int ui_command(const options *options)
{
    api_open(options);
    signal(SIGPIPE, SIG_IGN);
    if (getenv(WORKER_VARIABLE) != NULL)
        serve_as_a_worker();
    else
        serve_the_page(options);
    output_flush();
    for (;;)
        pause();
}
