#include "api/request.h"

#include "api/unicode.h"

#include <poll.h>
#include <string.h>
#include <strings.h>

const char *request_header(const request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

typedef struct {
    const char *name, *first;
    bool conflicts;
} header_check;

static enum MHD_Result on_header(void *context, enum MHD_ValueKind kind, const char *name,
                                 const char *value)
{
    (void)kind;
    header_check *check = context;
    check->conflicts |= strcasecmp(name, check->name) == 0 && strcmp(value, check->first) != 0;
    return MHD_YES;
}

bool request_header_conflicts(const request *request, const char *name)
{
    header_check check = {.name = name, .first = request_header(request, name)};
    MHD_get_connection_values(request->connection, MHD_HEADER_KIND, on_header, &check);
    return check.conflicts;
}

bool request_decode_segment(const char *text, size_t length, char decoded[SEGMENT_SIZE])
{
    if (length >= SEGMENT_SIZE)
        return false;
    memcpy(decoded, text, length);
    decoded[length] = '\0';
    length = MHD_http_unescape(decoded);
    if (length != strlen(decoded))
        return false;
    unicode_compose(decoded, SEGMENT_SIZE);
    return true;
}

const char *request_query(const request *request, const char *name, char value[SEGMENT_SIZE])
{
    const char *raw = MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
    return raw != NULL && request_decode_segment(raw, strlen(raw), value) ? text_trim(value) : NULL;
}

typedef struct {
    const request *request;
    string_list known;
    char *error;
} query_check;

static bool check_parameter(const query_check *check, const char *name, const char *raw)
{
    string_list known = check->known;
    while (*known != NULL && strcasecmp(*known, name) != 0)
        known++;
    if (*known == NULL) {
        EXPLAIN(check->error, "unknown query parameter \"%.40s\"; this route takes %s", name,
                check->known[0] != NULL ? check->known[0] : "none");
        for (known = check->known; known[0] != NULL && known[1] != NULL; known++)
            text_append(check->error, MESSAGE_SIZE, " and %s", known[1]);
        return false;
    }
    char value[SEGMENT_SIZE];
    char first[SEGMENT_SIZE];
    if (raw == NULL || !request_decode_segment(raw, strlen(raw), value))
        return FAIL(check->error, "the query parameter %s needs a short value, as text", *known);
    return strcasecmp(text_trim(value), request_query(check->request, name, first)) == 0 ||
           FAIL(check->error, "the query gives %s twice, with different values", *known);
}

static enum MHD_Result on_parameter(void *context, enum MHD_ValueKind kind, const char *name,
                                    const char *raw)
{
    (void)kind;
    bool stray_ampersand = *name == '\0' && raw == NULL;
    return stray_ampersand || check_parameter(context, name, raw) ? MHD_YES : MHD_NO;
}

bool request_check_query(const request *request, string_list known, char error[MESSAGE_SIZE])
{
    error[0] = '\0';
    MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, on_parameter,
                              &(query_check){request, known, error});
    return error[0] == '\0';
}

bool request_is_abandoned(void *context)
{
    const request *request = context;
    int socket =
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    return request->app->draining ||
           poll(&(struct pollfd){.fd = socket, .events = POLLRDHUP}, 1, 0) > 0;
}
