/* dlock show and dlock break */
#include "common/text.h"
#include "lock/cli/describe.h"

#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>
#include <unistr.h>

static void add_text(cJSON *object, const char *key, const char *text)
{
    bool is_known = *text != '\0' && u8_check((const uint8_t *)text, strlen(text)) == NULL;
    cJSON_AddItemToObject(object, key, is_known ? cJSON_CreateString(text) : cJSON_CreateNull());
}

/* cJSON would print a token with an exponent. */
static void add_number(cJSON *object, const char *key, int64_t number, bool is_known)
{
    cJSON_AddRawToObject(object, key, is_known ? DECIMAL(number) : "null");
}

static bool print_json(const char *name, const dlock_info *info)
{
    bool is_held = info->owner[0] != '\0';
    cJSON *object = cJSON_CreateObject();
    add_text(object, "name", name);
    cJSON_AddBoolToObject(object, "held", is_held);
    add_text(object, "owner", info->owner);
    add_text(object, "host", info->host);
    add_number(object, "pid", info->pid, info->pid != 0);
    add_number(object, "remaining_ms", info->remaining_ms, is_held && info->remaining_ms >= 0);
    add_number(object, "token", info->token, info->token != 0);
    char *text = cJSON_PrintUnformatted(object);
    bool is_printed = text != NULL && puts(text) >= 0;
    free(text);
    cJSON_Delete(object);
    return is_printed;
}

static int print_lock(const settings *settings, const dlock_info *info)
{
    if (!settings->json)
        describe_lock(stdout, settings->names[0], info);
    if ((!settings->json || print_json(settings->names[0], info)) && fflush(stdout) == 0)
        return 0;
    perror("dlock: cannot print the answer");
    return EXIT_SYSTEM;
}

int command_show(const settings *settings)
{
    dlock_client *client;
    dlock_info info;
    dlock_status status = dlock_client_open(&settings->client, &client);
    if (status == DLOCK_OK)
        status = dlock_inspect(client, settings->names[0], settings->kind, &info);
    int exit_status = status == DLOCK_OK ? print_lock(settings, &info) : describe_failure(status);
    dlock_client_close(client);
    return exit_status;
}

int command_break(const settings *settings)
{
    dlock_client *client;
    dlock_status status = dlock_client_open(&settings->client, &client);
    if (status == DLOCK_OK)
        status = dlock_break(client, settings->names[0], settings->kind, settings->owner);
    int exit_status = status == DLOCK_OK ? 0 : describe_failure(status);
    dlock_client_close(client);
    return status == DLOCK_LOST ? 1 : exit_status;
}
