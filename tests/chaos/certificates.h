/* Certificates for tests, made on first use in the harness's folder. NAME.pem has its key in
 * NAME.key.
 *
 *     authority   signs the next two
 *     named       for redis.test alone
 *     loopback    for 127.0.0.1 alone
 *     stranger    signed by itself */
#pragma once

#include "lab/processes/harness.h"

/* A file's path, as text that lives until the end of the enclosing block. */
#define CERTIFICATE(file) JOINED(PATH_MAX, certificates_folder(), "/", file)
const char *certificates_folder(void);
