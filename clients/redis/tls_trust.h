/* Which servers a TLS client trusts, and which certificate it shows them. */
#pragma once

#include "clients/redis/url.h"

#include <openssl/ssl.h>

/* A session that verifies the server's chain. The files are read each time, so a certificate that
 * was replaced on disk is used from the next connection on. NULL on failure. */
SSL *tls_new_session(const tls_settings *settings, const char *host, char error[MESSAGE_SIZE]);

/* After the handshake: whether the server's certificate is for this host. */
bool tls_check_name(const SSL *session, const tls_settings *settings, const char *host,
                    char error[MESSAGE_SIZE]);

/* OpenSSL's reason for this thread's failure. It also empties the thread's queue of errors. */
const char *tls_take_reason(void);
