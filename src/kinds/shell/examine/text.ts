import { type Arg, COMPUTED, type FileSet, HERE, oneOf, PLAIN } from '../arg.js';
import { isFolder } from '../paths.js';
import { narrowed, requiredTexts } from '../search.js';
import { printsVariables } from '../secrets.js';
import type { Call } from '../types.js';
import { findProcesses } from './system.js';

const texts = (args: readonly Arg[]): string[] => args.filter((arg) => !arg.unknown).map(({ text }) => text);

/** Checks the files of a search, and the files below each folder among them. */
function search(call: Call, operands: readonly Arg[], below: Omit<FileSet, 'roots'> | undefined): void {
  const given = operands.length === 0 && below ? [HERE] : operands;
  const roots = below ? given.filter((arg) => isFolder(arg, call.shell)) : [];
  const folders = new Set(roots);
  const patterns = call.valuesOf('-e --regexp');
  const showsOthers = call.has('-v --invert-match -f --file -L --files-without-match --passthru --passthrough');
  const containing = showsOthers
    ? undefined
    : requiredTexts(patterns.length > 0 ? patterns : call.operands.slice(0, 1));
  call.use(
    given.filter((arg) => !folders.has(arg)).map((arg) => narrowed(arg, containing)),
    'search',
  );
  if (roots.length > 0) {
    const onlyNames = call.has('-l -L -c -q --files-with-matches --files-without-match --count --quiet');
    // Listing the files that match does not show their content.
    call.use(oneOf({ ...below, roots, containing }), onlyNames && !below?.followsLinks ? 'look' : 'search');
  }
  const files = { ...below, roots: given, containing };
  if (given.length === 0) {
    if (call.input?.unknown === 'plain' && !call.has('-o --only-matching -r --replace')) call.print(call.input);
  } else if (call.surely('-l --files-with-matches')) {
    const [only] = given;
    call.print(given.length === 1 && only?.among ? narrowed(only, containing) : oneOf(files));
  } else if (roots.length > 0 && !call.has('-h -I --no-filename --heading'))
    call.print({ ...COMPUTED, rows: { files, nameFirst: true } });
}

const filesOf = (call: Call): readonly Arg[] =>
  call.valuesOf('-e --regexp -f --file').length > 0 ? call.operands : call.operands.slice(1);

export function grep(call: Call): void {
  if (call.input) findProcesses(call);
  const recurses =
    call.name === 'rgrep' ||
    call.has('-r -R --recursive --dereference-recursive') ||
    call.valuesOf('-d --directories').length > 0;
  const include = call.valuesOf('--include');
  const below = {
    include: include.length > 0 && include.every((arg) => !arg.unknown) ? texts(include) : undefined,
    exclude: texts(call.valuesOf('--exclude')),
    excludeFolders: texts(call.valuesOf('--exclude-dir')),
    followsLinks: call.has('-R --dereference-recursive'),
  };
  search(call, filesOf(call), recurses ? below : undefined);
}

export function ripgrep(call: Call): void {
  const globs = call.valuesOf('-g --glob --iglob');
  const names = texts(globs).map((glob) => glob.replace(/^(!?)\*\*\//, '$1'));
  const wanted = names.filter((glob) => !glob.startsWith('!'));
  const exclude = names.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  const types = texts(call.valuesOf('-t --type')).map((type) => `*.${type}*`);
  const include = wanted.length > 0 ? wanted : types;
  const below = {
    include: include.length > 0 && names.length === globs.length && !/[{/]/.test(wanted.join('')) ? include : undefined,
    exclude,
    excludeFolders: exclude,
    // A glob that names a hidden file brings it in.
    skipsHidden: !call.has('--hidden -. -u --unrestricted') && wanted.length === 0,
    followsLinks: call.has('--follow -L -f'),
  };
  if (call.surely('--files')) {
    const roots = call.operands.length > 0 ? call.operands : [HERE];
    call.use(roots, 'look');
    call.print(oneOf({ ...below, roots }));
    return;
  }
  const files = filesOf(call);
  search(call, files, files.length === 0 && call.input ? undefined : below);
}

export function cat({ operands, input, flags, print }: Call): void {
  if (flags.length > 0) return;
  if (operands.length === 0 && input) print(input);
  else if (operands.length === 1 && operands[0]?.text !== '-') print({ ...COMPUTED, contentOf: operands[0] });
}

/** `cut -d: -f1` after `grep`, and `cut -c4-` after `git status`, leave the files' names. A field of plain output is plain. */
export function cut({ input, args, print }: Call): void {
  const spelt = args.map(({ text }) => text).join('');
  if (input?.rows && (input.rows.nameFirst ? /^(-d:-f1|-f1-d:)$/ : /^-c4-$/).test(spelt))
    print(oneOf(input.rows.files));
  else if (input?.unknown === 'plain' && !input.among && !input.holds && /^-d:-f\d$/.test(spelt)) print(PLAIN);
}

/** A count or a checksum shows nothing of a secret that happens to be among many files. */
export function measure({ operands, use }: Call): void {
  for (const operand of operands) use(operand, operand.among ? 'look' : 'read');
}

/** `+KEYS` is typed into the pager, whose keys can run a command. */
export function pager({ operands, raise }: Call): void {
  if (operands.some(({ text }) => /^\+(?![\dGF]*$)/.test(text))) raise('write');
}

export function diff(call: Call): void {
  for (const operand of call.operands) {
    const maxDepth = call.has('-r --recursive') ? undefined : 1;
    const opens = isFolder(operand, call.shell) && !call.has('-q --brief');
    call.use(
      opens ? oneOf({ roots: [operand], maxDepth, exclude: texts(call.valuesOf('-x --exclude')) }) : operand,
      'search',
    );
  }
}

/** `jq` and `yq`: a filter, then files. Some flags take a name and a value. */
export function filterTool(call: Call): void {
  const skipped = new Set<Arg | undefined>();
  for (const [index, { text }] of call.args.entries()) {
    if (!/^--(arg|argjson|slurpfile|rawfile)$/.test(text)) continue;
    skipped.add(call.args[index + 1]).add(call.args[index + 2]);
    if (text.endsWith('file')) call.use(call.args[index + 2], 'read');
  }
  let operands = call.operands.filter((operand) => !skipped.has(operand));
  if (call.name === 'yq' && /^(e|eval|ea|eval-all)$/.test(operands[0]?.text ?? '')) operands = operands.slice(1);
  if (/(^|[^.\w])(env|\$ENV)\b/.test(operands[0]?.text ?? '')) printsVariables(call);
  const filterIsFile = call.has('-f --from-file') || (call.name === 'yq' && operands.length === 1 && !call.input);
  const files = call.has('--args --jsonargs') ? [] : operands.slice(filterIsFile ? 0 : 1);
  call.use(files, call.has('-i --inplace --in-place') ? 'write' : 'read');
}

/** `pdftotext IN [OUT]`. With no `OUT` it writes beside `IN`, and with `-` to its output. */
export function convert({ operands: [from, to], use, raise }: Call): void {
  use(from, 'read');
  if (!to) raise('write');
  else if (to.text !== '-') use(to, 'write');
}

/** `dasel put -f FILE` and `json -I -f FILE` */
export function editsDocument(call: Call): void {
  const inPlace = call.has('-I --in-place') || /^(put|delete)$/.test(call.operands[0]?.text ?? '');
  call.use(call.valuesOf('-f --file'), inPlace ? 'write' : 'read');
}
