/* Many processes miss the cache together, and only one of them asks the slow source.
 * The cache is a file, so that the example needs no library but libdlock.
 *
 *     cc cache_fill.c -o cache_fill $(pkg-config --cflags --libs dlock)
 *     ./cache_fill REDIS_URL FILE
 */
#include <dlock.h>
#include <stdio.h>
#include <unistd.h>

enum { VALUE_SIZE = 64, PATH_SIZE = 4096 };

static const char LOCK[] = "lock:catalog";
static dlock_client *client;

static void ask_slow_source(char *value)
{
    fputs("asking the source\n", stderr);
    sleep(1);
    snprintf(value, VALUE_SIZE, "the catalog, as process %d fetched it\n", (int)getpid());
}

static bool cache_read(const char *path, char *value)
{
    FILE *file = fopen(path, "r");
    bool found = file != NULL && fgets(value, VALUE_SIZE, file) != NULL;
    if (file != NULL)
        fclose(file);
    return found;
}

/* Readers take no lock, so the file has to appear whole. */
static bool cache_write(const char *path, const char *value, int64_t token)
{
    char draft[PATH_SIZE];
    snprintf(draft, sizeof draft, "%s.%lld", path, (long long)token);
    FILE *file = fopen(draft, "w");
    bool written = file != NULL && fputs(value, file) >= 0;
    if (file != NULL && fclose(file) == 0 && written && rename(draft, path) == 0)
        return true;
    perror(path);
    return false;
}

static bool succeeded(dlock_status status)
{
    if (status != DLOCK_OK)
        fprintf(stderr, "%s\n", dlock_error_message());
    return status == DLOCK_OK;
}

/* Takes the lock itself, so it is safe to call with or without it. */
static bool cache_refresh(dlock_owner *me, const char *path, char *value)
{
    dlock_hold *hold;
    dlock_options options = {.owner = me, .wait_ms = 10000};
    if (!succeeded(dlock_hold_acquire(client, LOCK, &options, &hold)))
        return false;
    ask_slow_source(value); /* The lease is renewed meanwhile. */
    bool stored =
        succeeded(dlock_hold_check(hold)) && cache_write(path, value, dlock_hold_token(hold));
    dlock_hold_release(hold);
    return stored;
}

static bool cache_get(dlock_owner *me, const char *path, char *value)
{
    if (cache_read(path, value))
        return true;
    fputs("miss\n", stderr);

    dlock_hold *hold;
    dlock_options options = {.owner = me, .wait_ms = 10000};
    if (!succeeded(dlock_hold_acquire(client, LOCK, &options, &hold)))
        return false;
    /* Look again: whoever held the lock before us has probably filled the cache. */
    bool found = cache_read(path, value) || cache_refresh(me, path, value);
    dlock_hold_release(hold);
    return found;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: cache_fill REDIS_URL FILE\n", stderr);
        return 2;
    }
    dlock_client_options options = {.redis = argv[1]};
    dlock_owner *me = NULL;
    char value[VALUE_SIZE];
    bool found = succeeded(dlock_client_open(&options, &client)) &&
                 succeeded(dlock_owner_open(client, &me)) && cache_get(me, argv[2], value);
    if (found)
        fputs(value, stdout);
    dlock_owner_close(me);
    dlock_client_close(client);
    return found ? 0 : 1;
}
