#include "lock/origin.h"

#include "common/text.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

void origin_of_process(pid_t pid, char origin[ORIGIN_SIZE])
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host);
    text_join(origin, ORIGIN_SIZE, ARGV(host, ":", DECIMAL(pid)));
}

/* Curator stores only an IP address, which may have several colons. */
void origin_read(const char *origin, dlock_info *info)
{
    text_copy(info->host, sizeof info->host, origin);
    char *colon = strchr(info->host, ':');
    if (colon != NULL && text_to_whole(colon + 1, INT_MAX, &info->pid))
        *colon = '\0';
    else
        info->pid = 0;
}

void origin_read_from_owner(dlock_info *info)
{
    const char *at = strchr(info->owner, '@');
    if (at != NULL)
        origin_read(at + 1, info);
    if (info->pid == 0) /* Then it is some other program's name that has an @. */
        info->host[0] = '\0';
}
