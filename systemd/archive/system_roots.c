// Only the archive's program links this. The OpenSSL that it carries was not built for the rig's
// distribution, and so does not know where that keeps the certificates that it trusts. Values that the
// operator has set stay.
#include <stdlib.h>
#include <unistd.h>

static const char *const bundles[] = {
    "/etc/ssl/certs/ca-certificates.crt",                // Debian, Ubuntu, HiveOS, Arch, Gentoo
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", // Fedora, RHEL
    "/etc/ssl/ca-bundle.pem",                            // openSUSE
};

// This runs before main, while there is no other thread to read the environment.
__attribute__((constructor)) static void use_system_roots(void)
{
    setenv("SSL_CERT_DIR", "/etc/ssl/certs", 0);
    for (size_t i = 0; i < sizeof bundles / sizeof *bundles; i++)
        if (access(bundles[i], R_OK) == 0)
            setenv("SSL_CERT_FILE", bundles[i], 0);
}
