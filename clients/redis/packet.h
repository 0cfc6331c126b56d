/* Commands in Redis's wire format, ready to be sent together. */
#pragma once

#include "common/text.h"

/* Starts as all zeroes. Free `bytes`. */
typedef struct {
    char *bytes;
    size_t length;
    int command_count;
    bool out_of_memory;
} packet;

void packet_add(packet *whole, string_list command);
void packet_add_packet(packet *whole, const packet *part);
