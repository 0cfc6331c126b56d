/* Redlock's back end: three independent Redis servers. */
#include "lab/backends/backend.h"

static void start_server(process *server)
{
    process_start_redis(server, ARGV(NULL));
}

const lab_backend LAB_BACKEND_REDLOCK = {
    .name = "redlock",
    .flag = "--redlock",
    .server_count = 3,
    .has_server_faults = true,
    .start_server = start_server,
    .stop_server = process_close,
};
