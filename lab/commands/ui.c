/* overspend ui */
#include "common/listen.h"
#include "common/random.h"
#include "lab/commands/commands.h"
#include "lab/output.h"
#include "lab/page/server.h"
#include "lab/processes/harness.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { DEFAULT_PORT = 8090 };

int ui_command(const options *options)
{
    net_address address;
    if (!listen_parse_address(options->listen ? options->listen : "127.0.0.1", DEFAULT_PORT,
                              &address))
        harness_fail("--listen takes HOST:PORT, as in 127.0.0.1:%d", DEFAULT_PORT);
    static char token[UUID_STR_LEN];
    if (!address_is_loopback(address.host))
        random_uuid(token);
    static catalog catalog;
    catalog_open(&catalog, options);

    signal(SIGPIPE, SIG_IGN);
    address.port = page_server_start(&catalog, &address, token);
    if (address_is_any(address.host))
        snprintf(address.host, sizeof address.host, "127.0.0.1");
    printf("Open http://%s/%s%s\nCtrl-C stops the lab.\n", ADDRESS_TEXT(&address),
           *token != '\0' ? "?token=" : "", token);
    output_flush();
    for (;;)
        pause();
}
