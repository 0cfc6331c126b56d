#include "tests/chaos/certificates.h"

#include "tests/support.h"

#include <unistd.h>

static const char SCRIPT[] =
    "set -e; cd \"$0\"\n"
    "make_one() {\n"
    "    name=$1; shift\n"
    "    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \\\n"
    "        -subj /CN=$name -keyout $name.key -out $name.pem \"$@\"\n"
    "}\n"
    "signed='-CA authority.pem -CAkey authority.key -addext basicConstraints=CA:FALSE'\n"
    "make_one authority\n"
    "make_one named $signed -addext subjectAltName=DNS:redis.test\n"
    "make_one loopback $signed -addext subjectAltName=IP:127.0.0.1\n"
    "make_one stranger\n";

const char *certificates_folder(void)
{
    const char *folder = harness_folder();
    const char *last = JOINED(PATH_MAX, folder, "/stranger.pem");
    if (access(last, R_OK) == 0)
        return folder;
    pid_t shell = harness_spawn(&(spawn_options){
        .command = ARGV("sh", "-c", SCRIPT, folder),
        .output = JOINED(PATH_MAX, folder, "/openssl.log"),
    });
    assert_eventually(harness_has_ended(shell));
    harness_kill(shell);
    if (access(last, R_OK) != 0)
        harness_fail("cannot make certificates. They need the program openssl, version 3");
    return folder;
}
