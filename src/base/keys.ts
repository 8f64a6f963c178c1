import { createPrivateKey, generateKeyPairSync, type KeyObject, randomUUID } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { privateFolder } from './state-folder.js';

/** The Ed25519 key `keys/<name>.pem` of a state folder, made at first use. Processes that race get the same key. */
export function signingKey(home: string, name: string): KeyObject {
  const file = join(home, 'keys', `${name}.pem`);
  if (!existsSync(file)) {
    const draft = join(privateFolder(home, 'keys'), `${randomUUID()}.tmp`);
    const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
    writeFileSync(draft, pem, { mode: 0o600, flush: true });
    try {
      linkSync(draft, file);
    } catch (error) {
      if (!existsSync(file)) throw error;
    } finally {
      rmSync(draft);
    }
  }
  return createPrivateKey(readFileSync(file));
}
