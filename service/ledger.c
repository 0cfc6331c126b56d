#include "service/ledger.h"

#include "common/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool cursor_parse(const char *text, cursor *cursor)
{
    char at_ms[DECIMAL_SIZE];
    int length = (int)strcspn(text, "-");
    return text[length] == '-' &&
           snprintf(at_ms, sizeof at_ms, "%.*s", length, text) < DECIMAL_SIZE &&
           text_to_whole(at_ms, NEVER, &cursor->at_ms) &&
           text_to_whole(text + length + 1, NEVER, &cursor->sequence);
}

void ledger_page_free(ledger_page *page)
{
    free(page->payments);
    if (page->reply != NULL)
        page->free_reply(page->reply);
}

void grant_page_free(grant_page *page)
{
    free(page->grants);
    if (page->reply != NULL)
        page->free_reply(page->reply);
}
