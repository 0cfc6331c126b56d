/* Output for people: colour, progress, money and paragraphs, in 80 columns. */
#pragma once

#include "common/text.h"

#include <cJSON.h>

enum { COLUMNS = 80 };

typedef enum { PLAIN, BOLD, DIM, RED, YELLOW, GREEN } colour;

/* Coloured only on a terminal, and not under NO_COLOR. Padded with spaces to `width` columns. */
__attribute__((format(printf, 3, 4))) void paint(colour colour, int width, const char *format, ...);
/* Breaks the lines between words. */
__attribute__((format(printf, 2, 3))) void print_paragraph(colour colour, const char *format, ...);
/* Frees the document. */
void print_json(cJSON *document);

/* On standard error. A terminal gets one line, rewritten each time. */
__attribute__((format(printf, 1, 2))) void progress(const char *format, ...);
void progress_end(void);

int text_columns(const char *text);

/* 5,000, as text that lives until the end of the enclosing block. */
#define MONEY(amount) money_text((char[2 *DECIMAL_SIZE]){0}, amount)
const char *money_text(char text[2 * DECIMAL_SIZE], int64_t amount);
