/* For LD_PRELOAD. After a thread receives the header "Fail-Allocation: N", its Nth allocation
 * fails. After "Fail-Allocations-From: N", so do all that follow. */
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t nmemb, size_t size) __asm__("__libc_calloc");
void *libc_realloc(void *ptr, size_t size) __asm__("__libc_realloc");

static _Thread_local long countdown;
static _Thread_local bool keeps_failing;

/* hiredis 0.14 aborts the process when one of its own allocations fails, so those are spared. */
static bool fails(const void *caller)
{
    Dl_info library;
    if (countdown == 0 || (dladdr(caller, &library) && strstr(library.dli_fname, "libhiredis")))
        return false;
    bool failing = (countdown == 1 && keeps_failing) || --countdown == 0;
    if (failing)
        errno = ENOMEM;
    return failing;
}

void *malloc(size_t size)
{
    return fails(__builtin_return_address(0)) ? NULL : libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    return fails(__builtin_return_address(0)) ? NULL : libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    return fails(__builtin_return_address(0)) ? NULL : libc_realloc(ptr, size);
}

ssize_t recv(int fd, void *buf, size_t n, int flags)
{
    static const char NAME[] = "Fail-Allocation";
    ssize_t length = recvfrom(fd, buf, n, flags, NULL, NULL);
    const char *header = length > 0 ? memmem(buf, (size_t)length, NAME, strlen(NAME)) : NULL;
    if (header != NULL) {
        keeps_failing = header[strlen(NAME)] == 's';
        countdown = strtol(strchr(header, ':') + 1, NULL, 10);
    }
    return length;
}
