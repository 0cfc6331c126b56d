#include "lab/escape.h"

#include "common/text.h"

#include <string.h>
#include <unictype.h>
#include <unistr.h>

enum { LONGEST_PIECE = sizeof "\\x00" };

void escape_append(char *text, size_t size, const char *bytes, size_t length)
{
    size_t used = strlen(text);
    for (size_t done = 0; done < length && used + LONGEST_PIECE <= size;) {
        ucs4_t character;
        int count = u8_mbtoucr(&character, (const uint8_t *)bytes + done, length - done);
        /* Format characters include those that reverse the direction of text. */
        bool is_plain = count > 0 && character != '\\' && !uc_is_cntrl(character) &&
                        !uc_is_general_category(character, UC_FORMAT);
        if (is_plain)
            text_append(text + used, size - used, "%.*s", count, bytes + done);
        else
            text_append(text + used, size - used, "\\x%02x", (unsigned char)bytes[done]);
        used += strlen(text + used);
        done += is_plain ? (size_t)count : 1;
    }
}
