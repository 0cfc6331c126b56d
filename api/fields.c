/* Reads `kmcode`, the account code, and `jine`, the amount, from a request. */
#include "api/fields.h"

#include "api/unicode.h"
#include "service/service.h"

#include <ctype.h>
#include <string.h>

/* JSON tools keep only 15 digits of a number that is not in quotes. */
enum { MAX_UNQUOTED_DIGITS = 15, MAX_EXPONENT = 999, FULL_WIDTH_OFFSET = 0xFEE0 };

static const char DIGITS[] = "0123456789";

bool fields_check_kmcode(const char *kmcode, char error[MESSAGE_SIZE])
{
    if (*kmcode == '\0' || strlen(kmcode) > MAX_KMCODE_BYTES)
        return FAIL(error, "kmcode must have 1 to %d bytes", MAX_KMCODE_BYTES);
    if (!unicode_is_valid(kmcode))
        return FAIL(error, "kmcode is not UTF-8. Save or send it as UTF-8, not GBK or Latin-1");
    if (strpbrk(kmcode, ":/{}") != NULL || strcmp(kmcode, ".") == 0 || strcmp(kmcode, "..") == 0)
        return FAIL(error, "kmcode may not hold : / { or }, nor be . or ..");
    for (wchar_t character; unicode_next(&kmcode, &character);) {
        if (character < 0x20 || (character >= 0x7F && character <= 0x9F))
            return FAIL(error, "kmcode may not hold control characters");
    }
    return true;
}

bool fields_read_kmcode(const field *field, char error[MESSAGE_SIZE])
{
    const char *text = field->text;
    if (field->type == FIELD_ABSENT || field->type == FIELD_NULL)
        return FAIL(error, "kmcode, the account code, is missing");
    if (field->type == FIELD_OTHER)
        return FAIL(error, "kmcode must be a string, such as \"6602\"");
    /* The sender's JSON tools may have changed a number such as 6602.10, 0101 or a very long one.
     */
    size_t digits = strspn(text, DIGITS);
    if (field->type == FIELD_NUMBER &&
        (text[digits] != '\0' || digits > MAX_UNQUOTED_DIGITS || (text[0] == '0' && digits > 1)))
        return FAIL(error, "kmcode %s is ambiguous as a number. Quote it: \"%s\"", text, text);
    return fields_check_kmcode(text, error);
}

/* Turns full-width characters, which Chinese keyboards type, into ASCII: １００ becomes 100.
 * Any other non-ASCII character becomes "?". */
static void to_half_width(const char *text, char narrow[FIELD_SIZE])
{
    for (wchar_t character; unicode_next(&text, &character);) {
        if (character >= L'！' && character <= L'～')
            character -= FULL_WIDTH_OFFSET;
        *narrow++ = (char)(character < 0x80 ? character : '?');
    }
    if (*text != '\0')
        *narrow++ = '?';
    *narrow = '\0';
}

/* A decimal number is `digits` times ten to the `exponent`. */
typedef struct {
    char digits[FIELD_SIZE];
    int64_t exponent;
} decimal;

static bool decimal_parse(const char *text, decimal *number)
{
    size_t whole = strspn(text, DIGITS);
    const char *fraction = text + whole + (text[whole] == '.');
    size_t places = strspn(fraction, DIGITS);
    memcpy(number->digits, text, whole);
    memcpy(number->digits + whole, fraction, places);
    number->digits[whole + places] = '\0';
    number->exponent = -(int64_t)places;

    const char *rest = fraction + places;
    if (tolower((unsigned char)*rest) != 'e')
        return whole + places > 0 && *rest == '\0';
    int64_t power = 0;
    bool has_sign = rest[1] == '+' || rest[1] == '-';
    bool good = text_to_whole(has_sign ? rest + 2 : rest + 1, MAX_EXPONENT, &power);
    number->exponent += rest[1] == '-' ? -power : power;
    return good && whole + places > 0;
}

/* Zeroes at the end cancel a negative exponent. If one is still left, the number has a fraction. */
static bool decimal_to_whole(decimal *number, int64_t *whole)
{
    size_t length = strlen(number->digits);
    for (; number->exponent < 0 && length > 1 && number->digits[length - 1] == '0';
         number->exponent++)
        number->digits[--length] = '\0';
    if (!text_to_whole(number->digits, MAX_JINE, whole))
        return false;
    for (; number->exponent > 0 && *whole <= MAX_JINE; number->exponent--)
        *whole *= 10;
    return *whole == 0 || (number->exponent == 0 && *whole <= MAX_JINE);
}

/* "1.000" is one in some countries and a thousand in others, and so is "1,000". */
static bool has_ambiguous_separator(const char *text)
{
    size_t whole = strspn(text, DIGITS);
    return strchr(text, ',') != NULL ||
           (whole >= 1 && whole <= 3 && text[whole] == '.' && strlen(text + whole + 1) == 3 &&
            strspn(text + whole + 1, DIGITS) == 3);
}

/* As in 12,50 or 12.5, and also 12 50, 12'50 or 12元5角. The e of 1e99 is no separator. */
static bool has_separator(const char *text)
{
    const char *after_digits = text + strcspn(text, DIGITS);
    after_digits += strspn(after_digits, DIGITS);
    return strpbrk(text, DIGITS) != NULL &&
           (strpbrk(text, ".,") != NULL || (tolower((unsigned char)*after_digits) != 'e' &&
                                            strpbrk(after_digits, DIGITS) != NULL));
}

/* The advice must never be to leave the separator out: 12,50 would become 1250. */
static bool refuse_amount(const char *text, int64_t minimum, char *error)
{
    EXPLAIN(error,
            "jine must be a whole number from %s to %s, counted in the same unit as the budget",
            DECIMAL(minimum), DECIMAL(MAX_JINE));
    text_append(error, MESSAGE_SIZE, "%s",
                has_separator(text)
                    ? ". This one has a fraction or an ambiguous separator. Do not just delete a "
                      "decimal mark: that multiplies the amount. To pay cents, keep the budget in "
                      "cents, and send every amount as cents"
                    : ", without a unit or currency sign");
    return false;
}

bool fields_read_jine(const field *field, int64_t minimum, int64_t *jine, char error[MESSAGE_SIZE])
{
    if (field->type == FIELD_ABSENT || field->type == FIELD_NULL)
        return FAIL(error, "jine, the amount, is missing");
    char narrow[FIELD_SIZE];
    to_half_width(field->text, narrow);
    const char *text = narrow + (*narrow == '+');
    if (field->type == FIELD_STRING && has_ambiguous_separator(text))
        return refuse_amount(text, minimum, error);
    if (field->type == FIELD_NUMBER && text[0] == '0' && isdigit((unsigned char)text[1]))
        return FAIL(error, "jine %.40s is no JSON number. Leave out the leading zero", narrow);
    decimal number;
    if (field->type != FIELD_OTHER && decimal_parse(text, &number) &&
        decimal_to_whole(&number, jine) && *jine >= minimum)
        return true;
    return refuse_amount(text, minimum, error);
}
