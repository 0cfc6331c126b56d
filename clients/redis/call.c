#include "clients/redis/call.h"

#include <stdlib.h>
#include <string.h>

static void pack_script(const redis_call *call, bool in_full, packet *packet)
{
    size_t keys = string_list_length(call->keys);
    size_t arguments = string_list_length(call->arguments);
    const char **command = malloc((3 + keys + arguments + 1) * sizeof *command);
    if (command == NULL) {
        packet->out_of_memory = true;
        return;
    }
    bool by_hash = !in_full && call->script->sha1 != NULL;
    command[0] = by_hash ? "EVALSHA" : "EVAL";
    command[1] = by_hash ? call->script->sha1 : call->script->source;
    command[2] = DECIMAL((int64_t)keys);
    memcpy(command + 3, call->keys, keys * sizeof *command);
    memcpy(command + 3 + keys, call->arguments, (arguments + 1) * sizeof *command);
    packet_add(packet, command);
    free(command);
}

const char *redis_call_key(const redis_call *call)
{
    if (call->routing_key != NULL)
        return call->routing_key;
    if (call->script != NULL)
        return call->keys[0];
    return call->command != NULL ? call->command[1] : call->transaction[0][1];
}

void redis_call_pack(const redis_call *call, bool in_full, packet *packet)
{
    if (call->script != NULL) {
        pack_script(call, in_full, packet);
    } else if (call->command != NULL) {
        packet_add(packet, call->command);
    } else {
        packet_add(packet, ARGV("MULTI"));
        for (const string_list *command = call->transaction; *command != NULL; command++)
            packet_add(packet, *command);
        packet_add(packet, ARGV("EXEC"));
    }
}

void redis_call_describe(const redis_call *call, char text[STEP_TEXT_SIZE])
{
    text[0] = '\0';
    if (call->main_command != NULL) {
        text_append_words(text, STEP_TEXT_SIZE, call->main_command);
        text_append(text, STEP_TEXT_SIZE, "; in");
    }
    if (call->script != NULL) {
        text_append_words(text, STEP_TEXT_SIZE, ARGV("EVAL", call->script->name));
        text_append_words(text, STEP_TEXT_SIZE, call->keys);
        text_append_words(text, STEP_TEXT_SIZE, ARGV(","));
        text_append_words(text, STEP_TEXT_SIZE, call->arguments);
    } else if (call->command != NULL) {
        text_append_words(text, STEP_TEXT_SIZE, call->command);
    } else {
        text_append(text, STEP_TEXT_SIZE, "MULTI;");
        for (const string_list *command = call->transaction; *command != NULL; command++) {
            text_append_words(text, STEP_TEXT_SIZE, *command);
            text_append(text, STEP_TEXT_SIZE, ";");
        }
        text_append(text, STEP_TEXT_SIZE, " EXEC");
    }
}
