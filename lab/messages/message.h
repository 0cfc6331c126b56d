/* The sentences that the lab says. The catalogue has a folder for each language. Each message has a
 * name, and named arguments, so that a translation may put them in another order. */
#pragma once

#include "common/text.h"

#include <cJSON.h>

enum { MAX_MESSAGE_ARGUMENTS = 6, ARGUMENT_SIZE = 48, SENTENCE_SIZE = 2048 };

/* MESSAGE("lease_ended", "request", "A", "step", "5") is the finished text. It lives until the end
 * of the enclosing block. */
#define MESSAGE(...) message_format((char[SENTENCE_SIZE]){0}, ARGV(__VA_ARGS__))
/* `message` is the name, and then each argument's name and value. */
const char *message_format(char text[SENTENCE_SIZE], string_list message);

/* For the page: {"language", "messages": {NAME: TEXT}} */
cJSON *messages_to_json(void);

/* A message that is kept for later. Its name and the names of its arguments must be literals. */
typedef struct {
    const char *name;
    struct {
        const char *name;
        char value[ARGUMENT_SIZE];
    } arguments[MAX_MESSAGE_ARGUMENTS];
    size_t argument_count;
} sentence;

enum { MAX_SENTENCES = 16 };

typedef struct {
    sentence each[MAX_SENTENCES];
    size_t count;
} sentences;

/* Adds the message, unless the list has the very same one. */
void sentences_add(sentences *list, string_list message);
/* As one paragraph. */
void sentences_format(const sentences *list, char *text, size_t size);
/* [{"name", "arguments": {...}, "text"}] */
cJSON *sentences_to_json(const sentences *list);
