#include "common/random.h"

#include <sys/random.h>

void random_uuid(char text[UUID_STR_LEN])
{
    uuid_t uuid;
    uuid_generate_random(uuid);
    uuid_unparse_lower(uuid, text);
}

int64_t random_below(int64_t limit)
{
    uint16_t random = 0;
    return getrandom(&random, sizeof random, GRND_NONBLOCK) > 0 ? random % limit : limit / 2;
}
