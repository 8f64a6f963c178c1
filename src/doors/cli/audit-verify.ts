import { createReadStream, existsSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { AuditLog, Checkpoint, Verification } from '../../audit/index.js';
import { GateError } from '../../base/errors.js';
import { DEFAULT_TENANT } from '../../base/types.js';
import { visible } from '../../base/visible.js';
import type { StoreFlags } from './flags.js';
import { policyOf } from './open.js';
import { counted, print, progressLine, safeJson } from './output.js';

type VerifyFlags = StoreFlags & { readonly file?: string; readonly key?: string; readonly checkpoints?: string };

const UNSIGNED = 'Without one, a log that was cut off or wholly rewritten would pass too.';
const RESET = 'If the store was emptied or restored, or the key replaced, on purpose: run `gatelatch audit reset`.';

function existing(what: string, file: string): string {
  if (existsSync(file)) return file;
  throw new GateError('invalid_input', `there is no ${what} \`${file}\``);
}

export async function withLog<T>(flags: StoreFlags, use: (log: AuditLog) => Promise<T>): Promise<T> {
  const { withAuditLog } = await import('../../gate/operator/maintenance.js');
  return withAuditLog(flags.store, await policyOf(flags), use);
}

/** A misspelt name would give an empty log, which passes every check. */
export async function checkNamed(log: AuditLog, { tenant, session }: { tenant?: string; session?: string }) {
  const lacks = async (query: object): Promise<boolean> => (await log.query({ ...query, limit: 1 })).length === 0;
  if ((tenant ?? DEFAULT_TENANT) !== DEFAULT_TENANT && (await lacks({ tenant }))) {
    throw new GateError('not_found', `the log has no tenant \`${tenant}\``);
  }
  if (session !== undefined && (await lacks({ tenant, session }))) {
    throw new GateError('not_found', `the log has no session \`${session}\``);
  }
}

function readCheckpoints(file: string): Checkpoint[] {
  const lines = readFileSync(existing('file of checkpoints', file), 'utf8').split('\n');
  const checkpoints = lines.flatMap((line, index): Checkpoint[] => {
    try {
      return line.trim() === '' ? [] : [JSON.parse(line.trim())];
    } catch {
      throw new GateError('invalid_input', `line ${index + 1} of \`${file}\` is not a checkpoint in JSON`);
    }
  });
  if (checkpoints.length === 0) throw new GateError('invalid_input', `\`${file}\` holds no checkpoint`);
  return checkpoints;
}

function brokenText(what: string, { tenant, brokenAt, problem }: Omit<Verification, 'checkpoints'>): string {
  const place = brokenAt === undefined ? '' : ` at entry ${brokenAt} of tenant ${tenant}`;
  return visible(`The ${what} is broken${place}: ${problem}`);
}

async function verifyFile(flags: VerifyFlags, file: string, publicKey: string | undefined): Promise<boolean> {
  if (!publicKey) throw new GateError('invalid_input', '--file needs --key, as `gatelatch audit key` prints it');
  const { verifyExport } = await import('../../audit/index.js');
  const lines = createInterface({ input: createReadStream(file), crlfDelay: Number.POSITIVE_INFINITY });
  const result = await verifyExport(lines[Symbol.asyncIterator](), publicKey);
  print(flags, result, () => {
    if (!result.seal) return brokenText('export', result);
    const { store, at, entries, digest, signature, ...filters } = { signature: '', ...result.seal };
    const filtered = Object.keys(filters).length > 0 ? `, filtered by ${safeJson(filters)}` : '';
    return `The export is intact: ${counted(entries, 'entry', 'entries')}${filtered}.`;
  });
  return result.ok;
}

async function verifyStore(flags: VerifyFlags, publicKey: string | undefined): Promise<boolean> {
  const checkpoints = flags.checkpoints ? readCheckpoints(flags.checkpoints) : undefined;
  const show = progressLine();
  const onProgress = (entries: number): void => show(`Verified ${counted(entries, 'entry', 'entries')}`);
  const options = { tenant: flags.tenant, checkpoints, publicKey, onProgress };
  const result = await withLog(flags, async (log) => {
    const verification = await log.verify(options);
    if (verification.ok) await checkNamed(log, flags);
    return verification;
  });
  show();
  print(flags, result, () => {
    const isOwnCheckpoint = !checkpoints && /checkpoint|cut off/.test(result.problem ?? '');
    if (!result.ok) return `${brokenText('log', result)}${isOwnCheckpoint ? `\n${RESET}` : ''}`;
    if (result.entries === 0) return 'The log is empty.';
    const counts = [
      counted(result.entries, 'entry', 'entries'),
      result.erased && `${result.erased.toLocaleString('en-US')} of them erased`,
      result.pruned && `${counted(result.pruned, 'older one')} pruned`,
      counted(result.checkpoints, 'signed checkpoint'),
    ]
      .filter(Boolean)
      .join(', ');
    return `The log is intact: ${counts}.${result.checkpoints === 0 ? ` ${UNSIGNED}` : ''}`;
  });
  return result.ok;
}

export async function verify(flags: VerifyFlags): Promise<void> {
  const publicKey = flags.key && readFileSync(existing('key file', flags.key), 'utf8');
  const isSound = flags.file
    ? await verifyFile(flags, existing('export', flags.file), publicKey)
    : await verifyStore(flags, publicKey);
  if (!isSound) process.exitCode = 1;
}
