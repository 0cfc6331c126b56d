#include "clients/redis/tls_trust.h"

#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <pthread.h>
#include <string.h>

const char *tls_take_reason(void)
{
    unsigned long code = ERR_get_error();
    ERR_clear_error();
    const char *reason = ERR_GET_LIB(code) == ERR_LIB_SYS ? strerror(ERR_GET_REASON(code))
                                                          : ERR_reason_error_string(code);
    return reason != NULL ? reason : "no reason was given";
}

static X509_STORE *system_roots;

static void load_system_roots(void)
{
    system_roots = X509_STORE_new();
    if (system_roots != NULL)
        X509_STORE_set_default_paths(system_roots);
}

static bool load_roots(SSL_CTX *context, const tls_settings *settings, char *error)
{
    if (settings->ca[0] != '\0')
        return SSL_CTX_load_verify_locations(context, settings->ca, NULL) == 1 ||
               FAIL(error, "the file in ca= gives no PEM certificate (%s)", tls_take_reason());
    static pthread_once_t once = PTHREAD_ONCE_INIT; /* There are over a hundred to parse. */
    pthread_once(&once, load_system_roots);
    if (system_roots == NULL)
        return FAIL(error, "out of memory");
    SSL_CTX_set1_cert_store(context, system_roots);
    return true;
}

static bool load_client_certificate(SSL_CTX *context, const tls_settings *settings, char *error)
{
    if (settings->cert[0] == '\0')
        return true;
    if (SSL_CTX_use_certificate_chain_file(context, settings->cert) != 1)
        return FAIL(error, "the file in cert= gives no PEM certificate (%s)", tls_take_reason());
    /* With no passphrase at all, OpenSSL would ask for one on the terminal. */
    SSL_CTX_set_default_passwd_cb_userdata(context, "");
    const char *key = settings->key[0] != '\0' ? settings->key : settings->cert;
    if (SSL_CTX_use_PrivateKey_file(context, key, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context) != 1)
        return FAIL(error, "key= must name the PEM key of cert=, with no passphrase (%s)",
                    tls_take_reason());
    return true;
}

/* Takes the next name off a list with spaces. A certificate never has a name's final dot. */
static bool next_name(const char **list, char name[HOST_SIZE])
{
    size_t length = strcspn(*list, " ");
    if (length == 0)
        return false;
    text_copy(name, (*list)[length - 1] == '.' ? length : length + 1, *list);
    *list += length + strspn(*list + length, " ");
    return true;
}

static const char *accepted_names(const tls_settings *settings, const char *host)
{
    return address_is_ip(host) ? settings->url_names : host;
}

SSL *tls_new_session(const tls_settings *settings, const char *host, char error[MESSAGE_SIZE])
{
    /* Our threads may still be renewing a lock while the program exits. */
    OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT, NULL);
    ERR_clear_error();
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    SSL *session = NULL;
    EXPLAIN(error, "out of memory");
    if (context != NULL && load_roots(context, settings, error) &&
        load_client_certificate(context, settings, error))
        session = SSL_new(context);
    SSL_CTX_free(context);
    if (session == NULL)
        return NULL;

    SSL_set_connect_state(session);
    SSL_set_verify(session, SSL_VERIFY_PEER, NULL);
    if (SSL_get_min_proto_version(session) < TLS1_2_VERSION)
        SSL_set_min_proto_version(session, TLS1_2_VERSION);
    /* The file in ca= may hold an intermediate authority, without its root. */
    X509_VERIFY_PARAM_set_flags(SSL_get0_param(session), X509_V_FLAG_PARTIAL_CHAIN);
    const char *names = accepted_names(settings, host);
    char name[HOST_SIZE];
    if (next_name(&names, name))
        SSL_set_tlsext_host_name(session, name);
    return session;
}

bool tls_check_name(const SSL *session, const tls_settings *settings, const char *host,
                    char error[MESSAGE_SIZE])
{
    X509 *certificate = SSL_get0_peer_certificate(session);
    if (certificate == NULL)
        return FAIL(error, "it showed no certificate");
    if (X509_check_ip_asc(certificate, host, 0) == 1)
        return true;
    EXPLAIN(error, "its certificate is not for %s", host);
    char name[HOST_SIZE];
    for (const char *names = accepted_names(settings, host); next_name(&names, name);) {
        if (X509_check_host(certificate, name, 0, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS, NULL) == 1)
            return true;
        if (address_is_ip(host))
            text_append(error, MESSAGE_SIZE, " or %s", name);
    }
    text_append(error, MESSAGE_SIZE, ". Use a name that the certificate has in the URL");
    return false;
}
