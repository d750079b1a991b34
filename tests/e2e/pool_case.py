"""A test of adit mining SHA-256d on the CPU against mock pools."""
import hashlib
import ssl
import subprocess

import harness
from mock_pool import Pool


class PoolCase(harness.Case):
    def own(self, server, listening=True):
        self.addCleanup(server.close)
        if listening:
            server.listen()
        return server

    def pool(self, listening=True, **options):
        """A pool that fails the test if it is sent a bad share."""
        pool = self.own(Pool(**options), listening)
        self.addCleanup(lambda: self.assertEqual(pool.faults, []))
        return pool

    def tls_pool(self, names="DNS:localhost,IP:127.0.0.1", days=1, clock_ahead=False):
        """A pool with a self-signed `certificate`, which lists the names that were `indicated` to it."""
        folder = self.folder()
        key, request, certificate = folder / "key.pem", folder / "request.pem", folder / "certificate.pem"
        for command in (
            ["req", "-newkey", "ed25519", "-nodes", "-subj", "/CN=pool", "-addext", f"subjectAltName={names}",
             "-keyout", key, "-out", request],
            ["x509", "-req", "-in", request, "-key", key, "-copy_extensions", "copy", "-days", str(days),
             "-out", certificate],
        ):
            subprocess.run(["openssl", *command], check=True, capture_output=True)
        if clock_ahead:
            # Before OpenSSL 3.4, only its `ca` command can set the first day.
            (folder / "index").touch()
            (folder / "ca.cnf").write_text("[ca]\ndefault_ca=own\n[own]\ndatabase=index\nnew_certs_dir=.\n"
                                           "rand_serial=yes\ncopy_extensions=copy\npolicy=any\n"
                                           "default_md=default\n[any]\ncommonName=supplied\n")
            subprocess.run(["openssl", "ca", "-batch", "-notext", "-selfsign", "-config", "ca.cnf",
                            "-keyfile", key, "-in", request, "-out", certificate,
                            "-startdate", "20990101000000Z", "-enddate", "21000101000000Z"],
                           cwd=folder, check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key)
        pool = self.pool(tls=context)
        pool.certificate, pool.indicated = certificate, []
        pool.fingerprint = hashlib.sha256(ssl.PEM_cert_to_DER_cert(certificate.read_text())).hexdigest()
        context.sni_callback = lambda stream, name, context: pool.indicated.append(name)
        return pool

    def mine(self, *arguments, algo="sha256d", user="wallet.rig", **options):
        return self.start("-a", algo, "-d", "cpu:1", "-u", user, *arguments, **options)

    def wait_for_share(self, adit, pool, job=None):
        """Waits for one more share, or for one of `job`."""
        before = len(pool.shares)
        harness.wait_until(lambda: pool.first_share(job) if job else len(pool.shares) > before, adit.tail)
