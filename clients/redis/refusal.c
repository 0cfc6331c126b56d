#include "clients/redis/refusal.h"

#include <stdlib.h>
#include <string.h>

/* A script's error has the line number, and that line has redis.call('COMMAND', ...). */
static void name_command(const redis_script *script, const char *reply, char *error)
{
    static const char PLACE[] = "@user_script:", CALL[] = "call('";
    const char *place = strstr(reply, PLACE);
    if (place == NULL)
        return;
    const char *line = script->source;
    for (long number = strtol(place + strlen(PLACE), NULL, 10); number > 1 && *line != '\0'; line++)
        number -= *line == '\n';
    const char *command = memmem(line, strcspn(line, "\n"), CALL, strlen(CALL));
    if (command == NULL)
        return;
    command += strlen(CALL);
    text_append(error, MESSAGE_SIZE, " The user needs %.*s", (int)strcspn(command, "'"), command);
}

static void name_keys(const redis_call *call, char *error)
{
    text_append(error, MESSAGE_SIZE, ". The user needs");
    text_append_words(error, MESSAGE_SIZE,
                      call->script != NULL ? call->keys : KEYS(redis_call_key(call)));
}

void refusal_name_what_is_missing(const redis_call *call, const char *reply,
                                  char error[MESSAGE_SIZE])
{
    if (call->script != NULL && strstr(reply, "can't run this command") != NULL)
        name_command(call->script, reply, error);
    else if (strstr(reply, "one of the keys") != NULL || strstr(reply, "access a key") != NULL)
        name_keys(call, error);
}
