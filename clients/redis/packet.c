#include "clients/redis/packet.h"

#include <hiredis/hiredis.h>
#include <stdlib.h>
#include <string.h>

void packet_add_packet(packet *whole, const packet *part)
{
    char *bytes = part->out_of_memory ? NULL : realloc(whole->bytes, whole->length + part->length);
    if (bytes == NULL) {
        whole->out_of_memory = true;
        return;
    }
    memcpy(bytes + whole->length, part->bytes, part->length);
    whole->bytes = bytes;
    whole->length += part->length;
    whole->command_count += part->command_count;
}

void packet_add(packet *whole, string_list command)
{
    int count = (int)string_list_length(command);
    char *bytes = NULL; /* Unlike hiredis's other formatters, this one does not call printf. */
    long long length = redisFormatSdsCommandArgv(&bytes, count, (const char **)command, NULL);
    packet_add_packet(whole, &(packet){bytes, (size_t)length, 1, .out_of_memory = length < 0});
    redisFreeSdsCommand(bytes);
}
