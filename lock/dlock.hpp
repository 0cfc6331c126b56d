/* libdlock for C++11: a guard that releases its lock when it goes out of scope.
 *
 *     dlock::guard lock(client, {"account:A", "account:B"}, options);
 *     if (!lock)
 *         return fail(dlock_error_message());
 */
#ifndef DLOCK_HPP
#define DLOCK_HPP

#include <dlock.h>
#include <initializer_list>

namespace dlock
{

/* It throws nothing. The client must outlive it. */
class guard
{
  public:
    guard(dlock_client *client, const char *name, const dlock_options &options = {}) noexcept
        : status_(dlock_hold_acquire(client, name, &options, &hold_))
    {
    }

    /* All or none. */
    guard(dlock_client *client, std::initializer_list<const char *> names,
          const dlock_options &options = {}) noexcept
        : status_(dlock_hold_acquire_all(client, names.begin(), names.size(), &options, &hold_))
    {
    }

    guard(guard &&other) noexcept : hold_(other.hold_), status_(other.status_)
    {
        other.hold_ = nullptr;
    }

    guard &operator=(guard &&other) noexcept
    {
        if (this != &other) {
            release();
            hold_ = other.hold_;
            status_ = other.status_;
            other.hold_ = nullptr;
        }
        return *this;
    }

    ~guard()
    {
        release();
    }

    /* Whether it was granted, and has been neither lost nor released since. */
    explicit operator bool() const noexcept
    {
        return hold_ != nullptr && dlock_hold_check(hold_) == DLOCK_OK;
    }

    /* Of the acquire. */
    dlock_status status() const noexcept
    {
        return status_;
    }

    /* For the functions of dlock.h, such as dlock_hold_token. Do not release it yourself. */
    dlock_hold *get() const noexcept
    {
        return hold_;
    }

    /* Unlike the destructor, this can tell you that the lock was lost. */
    dlock_status release() noexcept
    {
        dlock_hold *hold = hold_;
        hold_ = nullptr;
        return dlock_hold_release(hold);
    }

  private:
    dlock_hold *hold_ = nullptr; /* It comes first, because the acquire for status_ writes it. */
    dlock_status status_;
};

} // namespace dlock

#endif
