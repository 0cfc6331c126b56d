/* An HTTP client that keeps its connection from one call to the next. */
#pragma once

#include "common/text.h"
#include "common/thread.h"
#include "lab/client/json.h"

#include <curl/curl.h>

enum { URL_SIZE = 2048 };

/* Starts as all zeroes. */
typedef struct {
    long status;      /* 0 if no answer came. */
    const char *text; /* The body, or why there is none. */
    cJSON *json;      /* NULL unless the body is JSON. */

    const char *token; /* If set, it is sent as a bearer token. */

    CURL *easy;
    struct curl_slist *headers;
    char *received;
    size_t received_length;
    event answered;
    bool in_background;

    bool never_sent; /* The call failed before any byte was sent to the server. */
} http_call;

/* Formatted text that lives until the end of the enclosing block. */
#define FORMAT(...) http_format((char[URL_SIZE]){0}, __VA_ARGS__)
__attribute__((format(printf, 2, 3))) const char *http_format(char url[URL_SIZE],
                                                              const char *format, ...);

/* `body` may be NULL. Each header is "Name: value". */
void http_prepare(http_call *call, const char *method, const char *url, const char *body,
                  string_list headers);
/* Stores the result of a prepared call that libcurl's multi interface has run. */
void http_finish(http_call *call, CURLcode result);

/* Sends a request and waits for the reply. Returns true for status 200. */
bool http_ask(http_call *call, const char *method, const char *url, const char *body);
/* Runs a prepared call on a thread of its own, until http_await. */
void http_start(http_call *call);
void http_await(http_call *call);
/* False if there is no answer yet at the deadline. */
bool http_await_until(http_call *call, int64_t deadline_ms);
/* Does not wait. */
bool http_has_answered(http_call *call);
void http_close(http_call *call);
