#include "lab/client/http.h"

#include "common/thread.h"
#include "lab/processes/harness.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_REPLY_BYTES = 4 * 1024 * 1024, ASK_TIMEOUT_MS = 30000 };

const char *http_format(char url[URL_SIZE], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(url, URL_SIZE, format, arguments);
    va_end(arguments);
    return url;
}

static size_t on_bytes(const char *bytes, size_t size, size_t count, void *context)
{
    http_call *call = context;
    size_t length = call->received_length + size * count;
    char *received = length < MAX_REPLY_BYTES ? realloc(call->received, length + 1) : NULL;
    if (received == NULL)
        return 0;
    memcpy(received + call->received_length, bytes, size * count);
    received[length] = '\0';
    call->received = received;
    call->received_length = length;
    return size * count;
}

static void reset_call(http_call *call)
{
    http_await(call);
    cJSON_Delete(call->json);
    curl_slist_free_all(call->headers);
    free(call->received);
    *call = (http_call){.token = call->token, .easy = call->easy, .text = ""};
}

void http_prepare(http_call *call, const char *method, const char *url, const char *body,
                  string_list headers)
{
    reset_call(call);
    if (call->easy == NULL && (call->easy = curl_easy_init()) == NULL)
        harness_fail("out of memory");
    CURL *easy = call->easy;
    curl_easy_reset(easy);
    curl_easy_setopt(easy, CURLOPT_URL, url);
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(easy, CURLOPT_NOPROXY, "*");
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, call);
    if (body != NULL) {
        curl_easy_setopt(easy, CURLOPT_COPYPOSTFIELDS, body);
    }
    bool has_type = false;
    for (string_list each = headers; *each != NULL; each++)
        has_type |= strncasecmp(*each, "Content-Type:", strlen("Content-Type:")) == 0;
    if (body != NULL && !has_type)
        call->headers = curl_slist_append(NULL, "Content-Type: application/json");
    if (call->token != NULL)
        call->headers =
            curl_slist_append(call->headers, FORMAT("Authorization: Bearer %s", call->token));
    for (; *headers != NULL; headers++)
        call->headers = curl_slist_append(call->headers, *headers);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, call->headers);
}

void http_finish(http_call *call, CURLcode result)
{
    if (result != CURLE_OK) {
        long sent = 0;
        curl_easy_getinfo(call->easy, CURLINFO_REQUEST_SIZE, &sent);
        call->never_sent = sent == 0;
        call->text = curl_easy_strerror(result);
        return;
    }
    curl_easy_getinfo(call->easy, CURLINFO_RESPONSE_CODE, &call->status);
    call->text = call->received != NULL ? call->received : "";
    call->json = cJSON_Parse(call->text);
}

static void *perform(void *context)
{
    http_call *call = context;
    http_finish(call, curl_easy_perform(call->easy));
    event_signal(&call->answered);
    return NULL;
}

bool http_ask(http_call *call, const char *method, const char *url, const char *body)
{
    http_prepare(call, method, url, body, ARGV(NULL));
    curl_easy_setopt(call->easy, CURLOPT_TIMEOUT_MS, (long)ASK_TIMEOUT_MS);
    http_finish(call, curl_easy_perform(call->easy));
    return call->status == 200;
}

void http_start(http_call *call)
{
    call->in_background = true;
    harness_start_thread(perform, call);
}

void http_await(http_call *call)
{
    if (call->in_background)
        event_wait(&call->answered, NEVER);
    call->in_background = false;
}

bool http_await_until(http_call *call, int64_t deadline_ms)
{
    if (call->in_background && event_wait(&call->answered, deadline_ms))
        call->in_background = false;
    return !call->in_background;
}

bool http_has_answered(http_call *call)
{
    return http_await_until(call, 0);
}

void http_close(http_call *call)
{
    reset_call(call);
    curl_easy_cleanup(call->easy);
    call->easy = NULL;
}
