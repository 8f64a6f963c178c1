import { readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, resolve, sep } from 'node:path';
import { parseEnv } from 'node:util';
import { messageOf } from '../../../base/errors.js';
import { mapStrings } from '../../../base/json.js';
import { expandHome } from '../../../base/user-home.js';
import { servesFiles } from '../../../labels/tool.js';
import type { UpstreamSettings } from '../../../policy/schema/servers.js';
import { type Inspected, listUpstreamTools } from '../../mcp/inspect.js';
import type { ServerEntry } from './clients.js';
import type { Launch } from './launch.js';

/** `npx` may have to fetch the server first. */
const START_SECONDS = 90;

export interface Surveyed extends Partial<Inspected> {
  readonly entry: ServerEntry;
  readonly launch: Launch;
  /** The folders that a file server was given. */
  readonly folders: string[];
  /** Why its tools are not known. */
  readonly error?: string;
  /** It was tried, and the gateway could not reach it. */
  readonly failed?: boolean;
}

/** Fills in the clients' variables. Throws for one that only the client knows, such as an input that it prompts for. */
function filled(launch: Launch, { project }: ServerEntry): Launch {
  const known = new Map(
    Object.entries({
      ...process.env,
      userHome: homedir(),
      pathSeparator: sep,
      '/': sep,
      ...(project && { workspaceFolder: project, workspaceFolderBasename: basename(project) }),
    }),
  );
  return mapStrings(launch, (text) =>
    text.replace(/(?:\$\{(?:env:)?|\{env:)([^}]+?)(?::-([^}]*))?\}/g, (whole, name: string, fallback?: string) => {
      const value = known.get(name) ?? fallback;
      if (value === undefined) throw new Error(`only the client can fill in \`${whole}\``);
      return value;
    }),
  ) as Launch;
}

function settingsOf(launch: Launch, folder: string): UpstreamSettings {
  if ('url' in launch) return launch;
  const { envFile, env, ...rest } = launch;
  const fromFile = envFile ? parseEnv(readFileSync(resolve(folder, envFile), 'utf8')) : {};
  return { ...rest, env: { ...process.env, ...fromFile, ...env } as Record<string, string> };
}

/** Starts or reaches the server as its client would, and lists its tools. It never rejects. */
export async function survey(entry: ServerEntry, launch: Launch): Promise<Surveyed> {
  const folder = entry.project ?? homedir();
  let settings: UpstreamSettings | undefined;
  try {
    settings = settingsOf(filled(launch, entry), folder);
    const signal = AbortSignal.timeout(START_SECONDS * 1000);
    const inspected = await listUpstreamTools(entry.name, settings, folder, { signal });
    const given = servesFiles(inspected.tools) ? (settings.args ?? []) : [];
    const folders = given
      .map((text) => resolve(folder, settings?.cwd ?? '', expandHome(text, homedir())))
      .filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
    return { entry, launch, ...inspected, folders };
  } catch (error) {
    return { entry, launch, folders: [], error: messageOf(error), failed: settings !== undefined };
  }
}
