#include "common/secret.h"

#include <string.h>

bool secret_matches(const char *offered, const char *secret)
{
    size_t length = strlen(secret);
    if (strlen(offered) != length)
        return false;
    unsigned difference = 0;
    for (size_t i = 0; i < length; i++)
        difference |= (unsigned char)(offered[i] ^ secret[i]);
    return difference == 0;
}
