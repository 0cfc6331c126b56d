#include "api/capacity.h"

#include <string.h>
#include <sys/resource.h>

enum {
    SPARE_CONNECTIONS = 64,
    RESERVED_FILES = 128,    /* For connections to Redis and the other servers. */
    FIELD_RECORD_BYTES = 64, /* What libmicrohttpd adds for each header, cookie and parameter. */
    REPLY_HEADER_BYTES = 1024,
};

/* Without a free descriptor, accept() fails at once, and libmicrohttpd calls it again in a loop. */
connection_limits capacity_fit_connections(int64_t wanted, int64_t pooled)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    getrlimit(RLIMIT_NOFILE, &files);

    int64_t open_files = files.rlim_cur < INT32_MAX ? (int64_t)files.rlim_cur : INT32_MAX;
    int64_t for_clients = open_files - min(RESERVED_FILES + pooled, open_files / 2);
    int64_t spare = min(SPARE_CONNECTIONS, for_clients / 2);
    return (connection_limits){open_files, min(wanted, for_clients - spare), spare};
}

static enum MHD_Result add_field(void *context, enum MHD_ValueKind kind, const char *name,
                                 size_t name_length, const char *value, size_t value_length)
{
    (void)name_length;
    size_t *bytes = context;
    *bytes += FIELD_RECORD_BYTES;
    if (kind == MHD_FOOTER_KIND) /* A chunked body's trailers are not in the header's size. */
        *bytes += (size_t)(value + value_length - name) + strlen("\r\n");
    return MHD_YES;
}

bool capacity_fits_headers(const request *request)
{
    size_t received =
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)
            ->header_size;
    const char *cookies = request_header(request, "Cookie");
    size_t parsed = cookies != NULL ? strlen(cookies) : 0; /* They are parsed in a copy. */
    MHD_get_connection_values_n(request->connection,
                                MHD_HEADER_KIND | MHD_COOKIE_KIND | MHD_GET_ARGUMENT_KIND |
                                    MHD_FOOTER_KIND,
                                add_field, &parsed);
    /* Half of the buffer is read at once, so pipelined requests may fill that half. */
    return received + parsed <= MAX_HEADER_BYTES &&
           parsed + REPLY_HEADER_BYTES <= CONNECTION_BYTES / 2;
}
