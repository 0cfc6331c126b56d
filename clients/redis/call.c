#include "clients/redis/call.h"

#include <stdlib.h>
#include <string.h>

static size_t word_count(string_list list)
{
    size_t count = 0;
    while (list[count] != NULL)
        count++;
    return count;
}

static void pack_script(const call *call, bool in_full, packet *packet)
{
    size_t keys = word_count(call->keys);
    size_t arguments = word_count(call->arguments);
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

void call_pack(const call *call, bool in_full, packet *packet)
{
    if (call->script != NULL) {
        pack_script(call, in_full, packet);
        return;
    }
    bool transaction = call->commands[1] != NULL;
    if (transaction)
        packet_add(packet, ARGV("MULTI"));
    for (const string_list *command = call->commands; *command != NULL; command++)
        packet_add(packet, *command);
    if (transaction)
        packet_add(packet, ARGV("EXEC"));
}

static void describe_words(string_list list, char *text)
{
    for (; *list != NULL; list++)
        text_append(text, STEP_TEXT_SIZE, "%s%s", *text ? " " : "", **list ? *list : "\"\"");
}

void call_describe(const call *call, char text[STEP_TEXT_SIZE])
{
    text[0] = '\0';
    if (call->script != NULL) {
        describe_words(ARGV("EVAL", call->script->name), text);
        describe_words(call->keys, text);
        describe_words(ARGV(","), text);
        describe_words(call->arguments, text);
    } else if (call->commands[1] == NULL) {
        describe_words(call->commands[0], text);
    } else {
        describe_words(ARGV("MULTI;"), text);
        for (const string_list *command = call->commands; *command != NULL; command++) {
            describe_words(*command, text);
            text_append(text, STEP_TEXT_SIZE, ";");
        }
        describe_words(ARGV("EXEC"), text);
    }
}

static void describe_reply(const redisReply *reply, char *text)
{
    if (reply->type == REDIS_REPLY_ARRAY) {
        for (size_t i = 0; i < reply->elements; i++)
            describe_reply(reply->element[i], text);
    } else if (reply->type == REDIS_REPLY_INTEGER) {
        describe_words(ARGV(DECIMAL(reply->integer)), text);
    } else {
        describe_words(ARGV(reply->str != NULL ? reply->str : "(nil)"), text);
    }
}

void call_describe_result(const operation *op, char text[STEP_TEXT_SIZE])
{
    text[0] = '\0';
    if (op->failure == FAILURE_NONE)
        describe_reply(op->reply, text);
    else
        describe_words(ARGV("(error)", op->error), text);
}
