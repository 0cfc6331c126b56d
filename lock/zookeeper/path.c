#include "lock/zookeeper/path.h"

#include <stdio.h>
#include <unistr.h>

/* How many bytes the first character has, or 0 if its first byte must be escaped. ZooKeeper refuses
 * control characters, U+D800 to U+F8FF, and everything from U+FFF0 up. */
static size_t plain_length(const unsigned char *text)
{
    ucs4_t code;
    int length = u8_strmbtouc(&code, text);
    bool plain = length > 0 && code != '/' && code != '%' &&
                 ((code >= ' ' && code < 0x7F) || (code >= 0xA0 && code < 0xD800) ||
                  (code >= 0xF900 && code < 0xFFF0));
    return plain ? (size_t)length : 0;
}

void zk_folder_of(const char *name, char folder[ZK_FOLDER_SIZE])
{
    static const char PREFIX[] = "lock:";
    bool prefixed = strncmp(name, PREFIX, strlen(PREFIX)) == 0 && name[strlen(PREFIX)] != '\0';
    name += prefixed ? strlen(PREFIX) : 0;
    char *end = stpcpy(folder, prefixed ? "/locks/" : "/dlock/");

    bool relative = strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
    while (*name != '\0') {
        size_t length = relative ? 0 : plain_length((const unsigned char *)name);
        if (length == 0)
            end += snprintf(end, sizeof "%00", "%%%02X", (unsigned char)*name++);
        else
            end = mempcpy(end, name, length);
        name += length;
    }
    *end = '\0';
}

const char *zk_path(char path[ZK_PATH_SIZE], const char *folder, const char *node)
{
    snprintf(path, ZK_PATH_SIZE, "%s/%s", folder, node);
    return path;
}
