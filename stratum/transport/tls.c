#include "stratum/transport/tls.h"

#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <time.h>

#include "gpu/base/bytes.h"

static const char *first_reason(void)
{
    unsigned long code = ERR_peek_error();
    const char *reason =
        ERR_SYSTEM_ERROR(code) ? strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    return reason ? reason : "no reason given";
}

SSL_CTX *tls_context_create(const struct tls_settings *settings, struct error *error)
{
    SSL_CTX *context = must(SSL_CTX_new(TLS_client_method()));
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    // The certificate is judged once, so it must not change later.
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    ERR_clear_error();
    if (*settings->ca_file) {
        // The file may hold the pool's own certificate or an intermediate one.
        X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);
        if (!SSL_CTX_load_verify_file(context, settings->ca_file)) {
            fail(error, "cannot read certificates in PEM form from --tls-ca %s: %s", settings->ca_file,
                 first_reason());
            SSL_CTX_free(context);
            return NULL;
        }
    } else if (!settings->pinned && !settings->insecure) {
        SSL_CTX_set_default_verify_paths(context);
    }
    return context;
}

void tls_start(struct tls *tls, SSL_CTX *context, const struct tls_settings *settings, const char *host)
{
    *tls = (struct tls){.ssl = must(SSL_new(context)), .settings = settings};
    SSL_set_bio(tls->ssl, must(BIO_new(BIO_s_mem())), must(BIO_new(BIO_s_mem())));
    if (!X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls->ssl), host)) {
        SSL_set_tlsext_host_name(tls->ssl, host);
        must(SSL_set1_host(tls->ssl, host) ? tls : NULL);
    }
    SSL_connect(tls->ssl);
}

void tls_free(struct tls *tls)
{
    SSL_free(tls->ssl);
    *tls = (struct tls){0};
}

// A rig that boots with a flat battery and no time server finds every certificate "not yet valid". Pinning
// would hide that until the pool's next certificate, so the advice depends on the cause.
static bool explain_distrust(long cause, const char *fingerprint, struct error *error)
{
    char date[32];
    time_t now = time(NULL);
    strftime(date, sizeof date, "%Y-%m-%d", gmtime_r(&now, &(struct tm){0}));
    fail(error, "the TLS certificate is not trusted (%s)", X509_verify_cert_error_string(cause));
    if (cause == X509_V_ERR_CERT_NOT_YET_VALID)
        return fail(error, "%s: this rig's clock says %s, and is probably behind; set it", error->text, date);
    if (cause == X509_V_ERR_CERT_HAS_EXPIRED)
        fail(error, "%s: check this rig's clock, which says %s", error->text, date);
    else if (cause == X509_V_ERR_HOSTNAME_MISMATCH || cause == X509_V_ERR_IP_ADDRESS_MISMATCH)
        fail(error, "%s: check that the address has the host name that the pool publishes", error->text);
    return fail(error, "%s; if you know the certificate to be the pool's, pin it with --tls-fingerprint %s",
                error->text, fingerprint);
}

// OpenSSL checks the chain and the name but is not told to enforce the result, so that a refusal can show the
// fingerprint, and a pin can stand in for the chain.
static bool judge_certificate(const struct tls *tls, struct error *error)
{
    const struct tls_settings *settings = tls->settings;
    X509 *certificate = SSL_get0_peer_certificate(tls->ssl);
    uint8_t digest[FINGERPRINT_SIZE];
    if (!certificate || !X509_digest(certificate, EVP_sha256(), digest, NULL))
        return fail(error, "the pool showed no TLS certificate");
    char fingerprint[HEX_SIZE(FINGERPRINT_SIZE)];
    hex_encode(fingerprint, digest, sizeof digest);
    if (settings->pinned && memcmp(digest, settings->fingerprint, sizeof digest) != 0)
        return fail(error,
                    "the TLS certificate is not the pinned one; if the pool has changed it, pin the new one "
                    "with --tls-fingerprint %s",
                    fingerprint);
    long result = SSL_get_verify_result(tls->ssl);
    if (settings->pinned || settings->insecure || result == X509_V_OK)
        return true;
    return explain_distrust(result, fingerprint, error);
}

// Whether a call that gave `result` did its work or only waits for more bytes.
static bool check(const struct tls *tls, int result, struct error *error)
{
    int status = SSL_get_error(tls->ssl, result);
    if (status == SSL_ERROR_NONE || status == SSL_ERROR_WANT_READ)
        return true;
    if (status == SSL_ERROR_ZERO_RETURN)
        return fail(error, "the pool closed the connection");
    int reason = ERR_GET_REASON(ERR_peek_error());
    if (!tls->trusted && (reason == SSL_R_WRONG_VERSION_NUMBER || reason == SSL_R_PACKET_LENGTH_TOO_LONG))
        return fail(error, "the answer was not TLS; " TLS_OFF_ADVICE);
    return fail(error, "TLS failed: %s", first_reason());
}

bool tls_feed(struct tls *tls, const void *bytes, size_t size, struct error *error)
{
    BIO_write(SSL_get_rbio(tls->ssl), bytes, (int)size);
    if (tls->trusted)
        return true;
    ERR_clear_error();
    int result = SSL_connect(tls->ssl);
    if (result != 1)
        return check(tls, result, error);
    tls->trusted = judge_certificate(tls, error);
    return tls->trusted;
}

bool tls_read(struct tls *tls, char *bytes, size_t capacity, size_t *size, struct error *error)
{
    *size = 0;
    ERR_clear_error();
    return !tls->trusted || check(tls, SSL_read_ex(tls->ssl, bytes, capacity, size), error);
}

bool tls_write(struct tls *tls, const void *bytes, size_t size, struct error *error)
{
    ERR_clear_error();
    return check(tls, SSL_write(tls->ssl, bytes, (int)size), error);
}

size_t tls_drain(struct tls *tls, char *bytes, size_t capacity)
{
    int size = BIO_read(SSL_get_wbio(tls->ssl), bytes, (int)capacity);
    return size > 0 ? (size_t)size : 0;
}
