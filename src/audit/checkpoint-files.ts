import { existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from '../base/atomic-write.js';
import { sha256 } from '../base/digest.js';
import { privateFolder } from '../base/state-folder.js';
import { quoted } from '../store/text.js';
import type { Checkpoint } from './types.js';

/** A checkpoint's file. Its content is not yet checked. */
export interface CheckpointFile {
  readonly file: string;
  readonly content: unknown;
}

const folderName = (text: string): string => sha256(quoted(text)).slice(0, 32);
const isMissing = (error: unknown): boolean => (error as NodeJS.ErrnoException).code === 'ENOENT';
const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);

function readFolder(folder: string): CheckpointFile[] {
  const filed: CheckpointFile[] = [];
  for (const name of namesIn(folder).filter((each) => each.endsWith('.json'))) {
    const file = join(folder, name);
    try {
      filed.push({ file, content: JSON.parse(readFileSync(file, 'utf8')) });
    } catch (error) {
      // Another process has just replaced it with a later one.
      if (isMissing(error) && !namesIn(folder).includes(name)) return readFolder(folder);
      filed.push({ file, content: undefined });
    }
  }
  return filed;
}

/**
 * One store's checkpoints: a folder for each tenant, a file for each checkpoint. Files are only ever added whole or
 * removed, so processes need no lock.
 */
export class CheckpointFiles {
  private readonly folder: string;

  constructor(root: string, location: string) {
    this.folder = join(root, folderName(location));
  }

  /** With no `tenant`, every tenant's. */
  read(tenant?: string): CheckpointFile[] {
    const names = tenant === undefined ? namesIn(this.folder) : [folderName(tenant)];
    return names.filter((name) => /^[0-9a-f]{32}$/.test(name)).flatMap((name) => readFolder(join(this.folder, name)));
  }

  /** Adds a checkpoint, then removes the earlier ones that it was verified against. */
  replace(earlier: readonly CheckpointFile[], checkpoint: Checkpoint): void {
    const folder = join(this.folder, folderName(checkpoint.tenant));
    const file = join(folder, `${checkpoint.seq}-${checkpoint.hash.slice(0, 16)}.json`);
    writeAtomically(file, `${JSON.stringify(checkpoint)}\n`);
    for (const old of earlier) if (old.file !== file) rmSync(old.file, { force: true });
  }

  /** Milliseconds since any process last began to sign. */
  sinceLastRound(): number {
    return Math.abs(Date.now() - (statSync(join(this.folder, 'store'), { throwIfNoEntry: false })?.mtimeMs ?? 0));
  }

  /** The file also tells a person which store the folder belongs to. */
  noteRound(location: string): void {
    writeFileSync(join(privateFolder(this.folder), 'store'), `${location}\n`, { mode: 0o600 });
  }

  wasDelivered(checkpoint: Checkpoint): boolean {
    const receipt = this.receipt(checkpoint);
    return existsSync(receipt) && readFileSync(receipt, 'utf8') === checkpoint.hash;
  }

  noteDelivered(checkpoint: Checkpoint): void {
    writeFileSync(this.receipt(checkpoint), checkpoint.hash, { mode: 0o600 });
  }

  /** Returns where they went, if there were any. */
  setAside(): string | undefined {
    if (!existsSync(this.folder)) return undefined;
    const aside = `${this.folder}.until-${Date.now()}`;
    renameSync(this.folder, aside);
    return aside;
  }

  private receipt({ tenant }: Checkpoint): string {
    return join(this.folder, folderName(tenant), 'delivered');
  }
}
