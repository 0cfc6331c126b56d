/* Moves money between two accounts, under both of their locks. A transfer in the other direction
 * at the same time cannot deadlock with it. Each account is a file with a number in it, so that the
 * example needs no library but libdlock.
 *
 *     c++ transfer.cpp -o transfer $(pkg-config --cflags --libs dlock)
 *     ./transfer REDIS_URL FROM TO AMOUNT
 */
#include <cstdlib>
#include <dlock.hpp>
#include <fstream>
#include <iostream>
#include <string>

static bool fail(const std::string &reason)
{
    std::cerr << reason << '\n';
    return false;
}

static bool transfer(dlock_client *client, const std::string &from, const std::string &to,
                     long amount)
{
    dlock_options options = {};
    options.wait_ms = 10000;
    dlock::guard lock(client, {("account:" + from).c_str(), ("account:" + to).c_str()}, options);
    if (!lock)
        return fail(dlock_error_message());

    long from_balance = 0, to_balance = 0;
    if (!(std::ifstream(from) >> from_balance) || !(std::ifstream(to) >> to_balance))
        return fail("each account must be a file with a number in it");
    if (from_balance < amount)
        return fail(from + " has too little"); /* The guard releases both locks. */

    /* A real store would make these two writes in one transaction, and check the tokens. */
    std::ofstream(from) << from_balance - amount << '\n';
    std::ofstream(to) << to_balance + amount << '\n';
    return lock.release() == DLOCK_OK || fail(dlock_error_message());
}

int main(int argc, char **argv)
{
    char *end = nullptr;
    long amount = argc == 5 ? std::strtol(argv[4], &end, 10) : 0;
    if (amount <= 0 || *end != '\0' || std::string(argv[2]) == argv[3]) {
        std::cerr << "usage: transfer REDIS_URL FROM TO AMOUNT, with two different accounts\n";
        return 2;
    }
    dlock_client_options options = {};
    options.redis = argv[1];
    dlock_client *client = nullptr;
    bool is_done = dlock_client_open(&options, &client) == DLOCK_OK
                       ? transfer(client, argv[2], argv[3], amount)
                       : fail(dlock_error_message());
    dlock_client_close(client);
    return is_done ? 0 : 1;
}
