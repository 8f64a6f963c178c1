// The Ed25519 keys in a state folder's `keys/`. `NAME.pem` is the first key of a name, and `NAME.TIME.pem` one that
// takes over at that time. The folder is read at each use, so a rotation reaches the processes that are running.
import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, randomUUID } from 'node:crypto';
import { existsSync, linkSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from './atomic-write.js';
import { privateFolder } from './state-folder.js';

export type KeyName = 'audit' | 'service' | 'actions';

export interface KeyFile {
  readonly file: string;
  /** When it starts to sign, in milliseconds since the epoch. */
  readonly from: number;
  /** `next` and `old` keys only verify. A `retired` one has lost its private half. */
  readonly state: 'next' | 'current' | 'old' | 'retired';
}

const FILE_NAME = /^([a-z]+)(?:\.(\d+))?\.(pem|pub)$/;

/** Newest first. */
export function keyFiles(home: string, name: KeyName): KeyFile[] {
  const folder = join(home, 'keys');
  const files = (existsSync(folder) ? readdirSync(folder) : [])
    .flatMap((each) => {
      const [, owner, from = 0, ending] = FILE_NAME.exec(each) ?? [];
      return owner === name ? [{ file: join(folder, each), from: Number(from), isPrivate: ending === 'pem' }] : [];
    })
    .sort((a, b) => b.from - a.from);
  const signers = files.filter(({ isPrivate }) => isPrivate);
  const current = signers.find(({ from }) => from <= Date.now()) ?? signers.at(-1);
  return files.map(({ file, from, isPrivate }) => {
    if (!isPrivate || !current) return { file, from, state: 'retired' };
    return { file, from, state: file === current.file ? 'current' : from > current.from ? 'next' : 'old' };
  });
}

/** Processes that race get the same key. */
function createKey(home: string, fileName: string): string {
  const folder = privateFolder(home, 'keys');
  const [draft, file] = [join(folder, `${randomUUID()}.tmp`), join(folder, fileName)];
  const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
  writeFileSync(draft, pem, { mode: 0o600, flush: true });
  try {
    linkSync(draft, file);
  } catch (error) {
    if (!existsSync(file)) throw error;
  } finally {
    rmSync(draft);
  }
  return file;
}

/** Remembers by a file's text, since parsing a key costs more than a signature. */
function parsedOnce(parse: (pem: string) => KeyObject): (file: string) => KeyObject {
  const parsed = new Map<string, KeyObject>();
  return (file) => {
    const pem = readFileSync(file, 'utf8');
    const key = parsed.get(pem) ?? parse(pem);
    parsed.set(pem, key);
    return key;
  };
}
const privateKeyIn = parsedOnce(createPrivateKey);
const publicKeyIn = parsedOnce(createPublicKey);

export const publicPem = (key: KeyObject): string => key.export({ type: 'spki', format: 'pem' }).toString();

/** The key that signs now. The first is made at first use. */
export function signingKey(home: string, name: KeyName): KeyObject {
  const current = keyFiles(home, name).find(({ state }) => state === 'current');
  return privateKeyIn(current?.file ?? createKey(home, `${name}.pem`));
}

/** Every key whose signatures hold, newest first. Makes none. */
export const publicKeys = (home: string, name: KeyName): KeyObject[] =>
  keyFiles(home, name).map(({ file }) => publicKeyIn(file));

/** Adds a key that verifies at once and signs after `overlapMs`, by when every node must have its file. */
export function rotateKey(home: string, name: KeyName, overlapMs: number): { file: string; from: number } {
  const from = Date.now() + Math.round(overlapMs);
  signingKey(home, name);
  return { file: createKey(home, `${name}.${from}.pem`), from };
}

/** Deletes the keys that no longer sign, which ends their tokens. The log's leave their public half, for old signatures. */
export function retireKeys(home: string, name: KeyName): string[] {
  const old = keyFiles(home, name).filter(({ state }) => state === 'old');
  for (const { file } of old) {
    if (name === 'audit') writeAtomically(file.replace(/pem$/, 'pub'), publicPem(publicKeyIn(file)));
    rmSync(file);
  }
  return old.map(({ file }) => file);
}
