/* One HTTP request, as a handler sees it. */
#pragma once

#include "api/app.h"

#include <microhttpd.h>

enum { MAX_BODY_BYTES = 64 * 1024, SEGMENT_SIZE = 1024 };

typedef struct request {
    app *app;
    struct MHD_Connection *connection;
    char id[ID_SIZE];
    int64_t began_us;
    const char *method;
    const char *path;   /* Still percent-encoded. */
    char *body;         /* Ends with a NUL, or is NULL if nothing came. */
    size_t body_length; /* With whatever was discarded. */
    bool body_too_large;

    const variant *route_variant; /* The one that the route stands for, if any. */
    char segment[SEGMENT_SIZE];   /* What the route's * matched, decoded. */

    unsigned status;
    struct MHD_Response *response;

    bool is_probe; /* A monitor's, and worth a line in the log only if it fails. */
    struct {
        const char *code, *variant;
        char kmcode[MAX_KMCODE_BYTES + 1], detail[MESSAGE_SIZE];
        int64_t jine;
    } noted; /* For the log. */
} request;

/* NULL if it was not sent. */
const char *request_header(const request *request, const char *name);

/* Whether it was sent more than once, with different values. */
bool request_header_disagrees(const request *request, const char *name);

/* Checks that each query parameter is among the NULL-terminated `known`, and has one value. */
bool request_check_query(const request *request, string_list known, char error[MESSAGE_SIZE]);
/* Decoded and trimmed, in `value`. NULL if it was not sent. */
const char *request_query(const request *request, const char *name, char value[SEGMENT_SIZE]);

/* Decodes to NFC. False if the text is too long or would hold a NUL. */
bool segment_decode(const char *text, size_t length, char decoded[SEGMENT_SIZE]);

/* Whether nobody is served by waiting any longer: the client has gone, or this process is going. */
bool request_is_abandoned(void *request);
