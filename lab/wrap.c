#include "lab/wrap.h"

#include "lab/processes/harness.h"

#include <stdlib.h>
#include <string.h>
#include <unilbrk.h>
#include <unistr.h>
#include <uniwidth.h>

enum { ARROW = 0x2192 }; /* In a timeline, it stays with the reply that follows it. */

/* Whether a line may end between two characters. UC_BREAK_UNDEFINED leaves that to Unicode. */
typedef char break_rule(ucs4_t before, ucs4_t after);

static char between_words(ucs4_t before, ucs4_t after)
{
    if (before == ' ' || before == ARROW)
        return UC_BREAK_PROHIBITED;
    if (after == ' ')
        return UC_BREAK_POSSIBLE;
    bool is_wide = uc_width(before, "UTF-8") > 1 || uc_width(after, "UTF-8") > 1;
    return is_wide ? UC_BREAK_UNDEFINED : UC_BREAK_PROHIBITED;
}

static char anywhere(ucs4_t before, ucs4_t after)
{
    (void)before, (void)after;
    return UC_BREAK_POSSIBLE;
}

static int first_line(const char *text, int width, break_rule *rule)
{
    const uint8_t *bytes = (const uint8_t *)text;
    size_t length = strcspn(text, "\n");
    char *allowed = harness_allocate(length, 1), *chosen = harness_allocate(length, 1);
    ucs4_t before = 0, character;
    for (size_t at = 0, size; at < length; at += size, before = character) {
        size = (size_t)u8_mbtouc(&character, bytes + at, length - at);
        allowed[at] = (char)(at > 0 ? rule(before, character) : UC_BREAK_PROHIBITED);
    }
    u8_width_linebreaks(bytes, length, width, 0, 0, allowed, "UTF-8", chosen);
    size_t end = 0;
    while (end < length && (end == 0 || chosen[end] == UC_BREAK_PROHIBITED))
        end++;
    free(allowed);
    free(chosen);
    return (int)end;
}

int wrap_words(const char *text, int width)
{
    return first_line(text, width, between_words);
}

int wrap_characters(const char *text, int width)
{
    return first_line(text, width, anywhere);
}
