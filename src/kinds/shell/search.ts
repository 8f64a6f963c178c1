import type { Dirent } from 'node:fs';
import { smallFileText } from '../path/content.js';
import { entryAt, realLocation } from '../path/locate.js';
import { changes } from './access.js';
import { type Arg, type FileSet, quoted } from './arg.js';
import { MAX_FOLDER_ENTRIES } from './budget.js';
import { entriesOf, nameMatcher, under } from './glob.js';
import { absolutePaths, isFolder } from './paths.js';
import type { FileRole, Shell } from './types.js';

/** Folders of other people's code, whose keys are test data. Going through them would use up the budget. */
const SKIPPED = /^(\.git|node_modules|site-packages|__pycache__|\.tox)$/;

function matcher(patterns: readonly string[] = []): (name: string) => boolean {
  const matchers = patterns.filter(({ length }) => length < 256).map(nameMatcher);
  return (name) => matchers.some((matches) => matches(name));
}

/** Looks through the files that a recursive command would reach, nearest first, and objects to a protected one. */
export function findProtected(files: FileSet, role: FileRole, shell: Shell): void {
  const { budget, findings } = shell;
  if (files.tracked && shell.settings.listedFiles === 'allow') return;
  const included = matcher(files.include?.map((pattern) => pattern.toLowerCase()));
  const excluded = matcher(files.exclude);
  const excludedFolder = matcher(files.excludeFolders);
  const queue = files.roots.flatMap((root) => absolutePaths(root, shell).map((folder) => ({ folder, depth: 1 })));
  const isPicked = (name: string): boolean => (!files.include || included(name.toLowerCase())) && !excluded(name);

  for (const { folder, depth } of queue) {
    if (budget.entries < 0) {
      giveUp(role, shell);
      return;
    }
    const real = depth === 1 ? located(folder) : folder;
    for (const entry of entriesOf(real, budget)) {
      const { name } = entry;
      if (files.skipsHidden && name.startsWith('.')) continue;
      const isLink = entry.isSymbolicLink();
      if (isLink && !files.followsLinks) continue;
      const path = isLink ? located(under(real, name)) : under(real, name);
      if (isLink ? isFolder({ text: path }, shell) : entry.isDirectory()) {
        const enters = depth < (files.maxDepth ?? Infinity) && !SKIPPED.test(name) && !excludedFolder(name);
        if (enters) queue.push({ folder: path, depth: depth + 1 });
      } else if (isPicked(name) && isProtected(path, entry, role, shell) && mayContain(path, files.containing)) {
        const message = `The command would reach the protected file ${quoted(path)}. Leave it out, as with ${quoted(`--exclude=${name}`)}, or name the files.`;
        findings.object({ risk: 'high', code: 'shell_reaches_secret', message });
        return;
      }
    }
  }
}

function isProtected(path: string, { name }: Dirent, role: FileRole, shell: Shell): boolean {
  const found = shell.path.classify(path);
  if (found === 'secret') return entryAt(path)?.size !== 0 && shell.path.holdsSecret(path);
  if (changes(role)) return found === 'own' || found === 'runsLater';
  // The policy stands among a project's files, and a search that passes over it shows no secret.
  return found === 'own' && !/\.(ya?ml|json)$/.test(name);
}

function mayContain(path: string, texts: readonly string[] | undefined): boolean {
  const content = texts && smallFileText(path)?.toLowerCase();
  return content === undefined || texts?.some((text) => content.includes(text)) === true;
}

/** For each alternative of some regular expressions, a text that its every match holds. Undefined if one has none. */
export function requiredTexts(patterns: readonly Arg[]): string[] | undefined {
  if (
    patterns.length === 0 ||
    patterns.some(
      ({ unknown, text }) =>
        unknown || text.length > 1000 || /\)\\?[?*{]|\(\?|\\[xopPuQ\d]|\[[^\]]*[|[\\]|\[\^?\]/.test(text),
    )
  )
    return undefined;
  const texts = patterns
    .flatMap(({ text }) => text.split(/\\?\||\n/))
    .map((branch) => {
      const runs = branch
        .replace(/\[[^\]]*\]|\\[^?{]/g, '\0')
        .replace(/.\\?([?*]|\{[^}]*\})/g, '\0')
        .toLowerCase()
        .match(/[\w\u4e00-\u9fff -]+/g);
      return runs?.reduce((a, b) => (b.length > a.length ? b : a)) ?? '';
    });
  return texts.includes('') ? undefined : texts;
}

/** The same files, of which only those that hold one of the texts are shown or changed. */
export const narrowed = (arg: Arg, containing: readonly string[] | undefined): Arg =>
  arg.among && containing ? { ...arg, among: { ...arg.among, containing } } : arg;

function located(path: string): string {
  try {
    return realLocation(path);
  } catch {
    return path;
  }
}

function giveUp(role: FileRole, { settings, findings }: Shell): void {
  const setting = changes(role) ? 'unknownWrites' : 'unknownReads';
  if (settings[setting] === 'allow' || (changes(role) && settings.listedFiles === 'allow')) return;
  const message = `The command reaches over ${MAX_FOLDER_ENTRIES} files, too many to check (\`shell.${setting}\`). Narrow it.`;
  findings.object({ risk: 'high', code: 'shell_unknown_path', message });
}
