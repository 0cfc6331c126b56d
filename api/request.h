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
    char *body;         /* Ends with a NUL, or is NULL if there is no body. */
    size_t body_length; /* Includes the bytes that were discarded as over the limit. */
    bool body_too_large;
    bool out_of_memory; /* A part of the body or of the reply is missing. */

    const variant *route_variant; /* Set if the route is an alias for one variant. */
    char segment[SEGMENT_SIZE];   /* What the route's * matched, decoded. */

    unsigned status;
    struct MHD_Response *response;

    bool is_probe; /* A health check or a metrics scrape. It is logged only if it fails. */
    struct {
        const char *code, *variant;
        char kmcode[MAX_KMCODE_BYTES + 1], detail[MESSAGE_SIZE];
        int64_t jine;
    } log_fields;
} request;

/* NULL if the header was not sent. */
const char *request_header(const request *request, const char *name);

/* Whether the header was sent more than once, with different values. */
bool request_header_conflicts(const request *request, const char *name);

/* Checks that each query parameter is among the NULL-terminated `known`, and has one value. */
bool request_check_query(const request *request, string_list known, char error[MESSAGE_SIZE]);
/* Decodes and trims a query parameter into `value`. Returns NULL if it was not sent. */
const char *request_query(const request *request, const char *name, char value[SEGMENT_SIZE]);

/* Decodes %XX escapes and normalizes to NFC. False if the text is too long or contains %00. */
bool request_decode_segment(const char *text, size_t length, char decoded[SEGMENT_SIZE]);

/* Whether to stop waiting, because the client has disconnected or the process is shutting down. */
bool request_is_abandoned(void *request);
