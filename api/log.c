#include "api/log.h"

#include "api/json.h"
#include "api/log_writer.h"
#include "api/unicode.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

static bool should_log(const request *request)
{
    bool failed = request->status >= MHD_HTTP_INTERNAL_SERVER_ERROR;
    log_level level = request->app->flags.log;
    return level != LOG_OFF && (failed || (level == LOG_ALL && !request->is_probe));
}

static void add_unless_empty(cJSON *line, const char *name, const char *text)
{
    if (text == NULL || *text == '\0')
        return;
    char printable[MESSAGE_SIZE] = "";
    text_append(printable, sizeof printable, "%s", text);
    unicode_repair(printable);
    cJSON_AddStringToObject(line, name, printable);
}

void log_request(const request *request)
{
    if (!should_log(request))
        return;
    struct timeval now;
    gettimeofday(&now, NULL);
    cJSON *line = cJSON_CreateObject();
    json_add_time(line, "time", now.tv_sec * 1000 + now.tv_usec / 1000);
    add_unless_empty(line, "id", request->id);
    add_unless_empty(line, "method", request->method);
    add_unless_empty(line, "path", request->path);
    json_add_whole(line, "status", request->status);
    json_add_whole(line, "us", clock_us() - request->began_us);
    add_unless_empty(line, "code", request->log_fields.code);
    add_unless_empty(line, "variant", request->log_fields.variant);
    add_unless_empty(line, "kmcode", request->log_fields.kmcode);
    if (request->log_fields.jine > 0)
        json_add_whole(line, "jine", request->log_fields.jine);
    add_unless_empty(line, "detail", request->log_fields.detail);
    char *text = cJSON_PrintUnformatted(line);
    log_writer_add(text);
    free(text);
    cJSON_Delete(line);
}

void log_notice(const char *format, ...)
{
    char line[4 * MESSAGE_SIZE] = "reimbursed: ";
    size_t used = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + used, sizeof line - used, format, arguments);
    va_end(arguments);
    log_writer_add(line);
}
