/* lua: as uuid, but one script compares and deletes, and nothing can come between. Diamond.
 *
 * Mends uuid:  a late holder never deletes the next holder's lock.
 * Breaks when: the lease ends before the write. The key is protected now; the money is not.
 * See it:      overspend scenario slow --variant lua
 */
#include "lock/kind.h"

extern const redis_script script_delete_if_mine;

static dlock_status lua_try(dlock_hold *hold)
{
    return key_set_if_absent(hold, hold->owner);
}

static dlock_status lua_acquire(dlock_hold *hold)
{
    random_uuid(hold->owner);
    return retry_until_deadline(hold, lua_try);
}

static dlock_status lua_release(dlock_hold *hold)
{
    return key_run_script(hold, &script_delete_if_mine, ARGV(hold->owner));
}

const dlock_kind dlock_lua = {
    .name = "lua",
    .lease_ms = 10000,
    .acquire = lua_acquire,
    .release = lua_release,
};
