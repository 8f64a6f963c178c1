import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { entryAt } from './locate.js';

const MAX_BYTES = 1024 * 1024;
const PUBLIC_BLOCK =
  /-----BEGIN ([A-Z\d ]*(?:CERTIFICATE(?: REQUEST)?|PUBLIC KEY|CRL|PARAMETERS))-----[\w\s+/=]*-----END \1-----/g;
/** What tools write around a certificate: comments, titles and `name: value` or `subject=` lines. */
const REMARK = /^(#|=+$|Bag Attributes|(subject|issuer) ?=|\s+\w+: )/;
const NPM_CREDENTIAL =
  /(_auth|_authToken|_password|token|secret|\bkey|otp)\s*=(?!\s*("?\$\{\w+\??\}"?)?\s*$)|\/\/[^/\s]+@/i;

/** The text of a plain file that is small enough to look through. */
export function smallFileText(path: string): string | undefined {
  const entry = entryAt(path);
  if (!entry?.isFile() || entry.size > MAX_BYTES) return undefined;
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}

/** Whether a file with a secret file's name plainly holds none: a `.pem` of certificates, an `.npmrc` with no token. */
export function holdsNoSecret(path: string): boolean {
  const name = basename(path).toLowerCase();
  if (name === '.npmrc') {
    return (
      smallFileText(path)
        ?.split('\n')
        .every((line) => !NPM_CREDENTIAL.test(line)) === true
    );
  }
  const text = /\.(pem|key)$/.test(name) ? smallFileText(path) : undefined;
  const rest = text?.replace(PUBLIC_BLOCK, '');
  if (rest === undefined || rest === text) return false;
  return rest.split(/\r?\n/).every((line) => line.trim() === '' || REMARK.test(line));
}
