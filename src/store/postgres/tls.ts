import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { type ConnectionOptions, checkServerIdentity } from 'node:tls';
import pg from 'pg';

const MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'];
const TLS_PARAMETERS = ['sslmode', 'sslrootcert', 'sslcert', 'sslkey'];
const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/cert.pem'];

const contentOf = (file: string | undefined): Buffer | undefined => (file ? readFileSync(file) : undefined);

/** With none, Node's own authorities are trusted. */
function rootFile(named: string | undefined): string | undefined {
  if (named === 'system') return process.env.SSL_CERT_FILE || SYSTEM_BUNDLES.find(existsSync);
  return named ?? [join(homedir(), '.postgresql', 'root.crt')].find(existsSync);
}

/** The ways to connect to `url`, in the order to try them. Its TLS parameters mean what they mean to `psql`. */
export function connectionsTo(url: string): pg.ClientConfig[] {
  const [, address = '', query] = /^([^?]*)\??(.*)$/s.exec(url) ?? [];
  const parameters = new URLSearchParams(query);
  const [named, root, cert, key] = TLS_PARAMETERS.map(
    (name) => parameters.get(name) || process.env[`PG${name.toUpperCase()}`] || undefined,
  );
  // `no-verify` is the driver's own word for `require`.
  const mode = named?.replace(/^no-verify$/, 'require') ?? ((root ?? cert) && 'verify-full');
  if (!mode) return [{ connectionString: url }];
  if (!MODES.includes(mode)) throw new RangeError(`\`sslmode\` must be one of ${MODES.join(', ')}`);
  if (root === 'system' && mode !== 'verify-full') {
    throw new RangeError('`sslrootcert=system` needs `sslmode=verify-full`');
  }

  for (const name of [...TLS_PARAMETERS, 'ssl']) parameters.delete(name);
  const plain = { connectionString: `${address}?${parameters}`, ssl: false };
  const { host } = new pg.Client(plain);
  if (mode === 'disable' || host.startsWith('/')) return [plain];

  const ca = contentOf(rootFile(root));
  if (mode === 'verify-ca' && !ca) throw new RangeError('`sslmode=verify-ca` needs `sslrootcert`');
  const ssl: ConnectionOptions = {
    ca,
    cert: contentOf(cert),
    key: contentOf(key),
    rejectUnauthorized: mode === 'verify-full' || ca !== undefined,
    checkServerIdentity: (_, peer) => (mode === 'verify-full' ? checkServerIdentity(host, peer) : undefined),
  };
  const secure = { ...plain, ssl };
  if (mode === 'allow') return [plain, secure];
  return mode === 'prefer' ? [secure, plain] : [secure];
}
