import type { Arg } from './arg.js';
import { wordsOf } from './options.js';

/** These mean loss wherever they stand, even in the name of a script or a build task. */
const GRAVE = 'destroy wipe nuke obliterate decommission';
const REMOVING = `${GRAVE} delete del deletion remove rm rmr rb drop purge erase expunge terminate teardown truncate
  flush reset reinit revoke forget uninstall unmerge deregister unregister undeploy deprovision downgrade`;
/** Build tools use these for what can be made again, so they count only beside one of `DATA_NOUNS`. */
const TIDYING = 'clean cleanup clear prune gc down rollback revert restore empty';
const DATA_NOUNS = `db database data metadata cluster namespace volume volumes snapshot snapshots backup backups bucket queue
  prod production --all --force --hard --yes -y -f`;
/** After one of these comes a name, which may be any word. */
const NAMING = 'list ls get describe show help new create add put set update generate make';
/** A harmless verb in one program, but a group of commands in another, as in `aws logs delete-log-group`. */
const PERHAPS_NAMING = 'g test build lint check search find grep log logs status info view diff explain install init';
/** What is removed from these can be fetched or built again. */
const REPLACEABLE = 'cache caches pub dep deps dependency package plugin plugins extension hook hooks platform';
/** Verbs that are run together with their object, as in `deleteall` and `rmpool`. */
const FUSED =
  /^((delete|destroy|remove|erase|truncate|purge|flush)(?!ing)[a-z]{3,}|(del|rm|kill)(all|user|group|zone|pool|db|key))$/;
const REMOVING_FLAG =
  /^--?((delete|destroy|purge|wipe|erase|nuke)(?!d$)[\w-]*|(remove|drop|flush|truncate|uninstall|unmerge)(-(all|data|db|database|tables?))?|reset-(all|data|db|database|tables?)|yes-i-really-[\w-]+)$/;
/** Its operands name tests, as in `runtests.py delete`. */
const RUNS_TESTS = /(tests?|spec|unit)(\.\w+)?$|^test/;
/** Any other flag may take the next word as its value. */
const SWITCHES = '-v -q -y -- --verbose --quiet --debug --yes --force --json --no-color --non-interactive';
/** Subcommands stand first. What comes later is a name, which may be any word. */
export const MAX_VERB_POSITION = 5;

const isIn = (list: string, word = ''): boolean => wordsOf(list).has(word);

/** The parts of `delete-bucket`, `deleteBucket`, `apps:destroy` or `vm.destroy`. A path or a sentence has none. */
export function partsOf(word: string): string[] {
  if (!/^[a-zA-Z][\w:-]{0,80}(\.(destroy|delete|remove|rm))?$/.test(word)) return [];
  return word.split(/[-_:.]|(?<=[a-z])(?=[A-Z])/).map((part) => part.toLowerCase());
}

/** The words that may be subcommands. */
export function subcommandWords(args: readonly Arg[]): string[] {
  const isValue = (flag = ''): boolean => flag.startsWith('-') && !flag.includes('=') && !isIn(SWITCHES, flag);
  return args
    .filter(({ text }, at) => !text.startsWith('-') && !isValue(args[at - 1]?.text))
    .slice(0, MAX_VERB_POSITION)
    .map(({ text }) => text);
}

const removes = (parts: readonly string[]): boolean => parts.some((part) => isIn(REMOVING, part) || FUSED.test(part));

export const isNaming = (word: string): boolean =>
  isIn(NAMING, partsOf(word)[0]) || /^\w+[.:]gen(erate)?([.:]|$)/.test(word);
const namesNext = (word = ''): boolean => isNaming(word) || isIn(PERHAPS_NAMING, word);
export const isRemoving = (word: string): boolean => !isNaming(word) && removes(partsOf(word));

/** The subcommands up to the one that says that nothing is lost. */
function leading(args: readonly Arg[]): { words: string[][]; isCut: boolean } {
  const words = subcommandWords(args).map(partsOf);
  const end = words.findIndex(([first]) => [NAMING, PERHAPS_NAMING, REPLACEABLE].some((list) => isIn(list, first)));
  return { words: end < 0 ? words : words.slice(0, end), isCut: end >= 0 };
}

export const rehearses = (args: readonly Arg[]): boolean =>
  args.some(({ text }) => isIn('--help --dry-run --dryrun --dry_run --dry-run=true --pretend', text));

/** Whether the arguments of a program that no table describes say that it destroys something. */
export function saysDestroy(program: string, args: readonly Arg[]): boolean {
  if (RUNS_TESTS.test(program) || rehearses(args)) return false;
  const { words, isCut } = leading(args);
  if (words.some(removes)) return true;
  if (isCut) return false;
  const flags = args.flatMap(({ text }) => (text.startsWith('-') ? text.replace(/=true$/, '') : []));
  if (flags.some((flag) => REMOVING_FLAG.test(flag))) return true;
  const parts = words.flat();
  if (parts.includes('kill') && (parts.includes('all') || flags.includes('--all'))) return true;
  return parts.some((part) => isIn(TIDYING, part)) && [...parts, ...flags].some((word) => isIn(DATA_NOUNS, word));
}

/** `kamal deploy`, `dart pub publish`: what these send out, others will see. */
export const saysPublish = (args: readonly Arg[]): boolean =>
  !rehearses(args) &&
  subcommandWords(args)
    .slice(0, 2)
    .some((word, at, [first]) => isIn('deploy gh-deploy publish submit', word) && (at === 0 || !namesNext(first)));

/** `make destroy`, `npm run db-drop`, `./reset_db.sh`. A task's name is free text, so `remove-pyc` does not count. */
export function isDestroyingTask(name: string): boolean {
  const parts = partsOf(name);
  if (isIn(NAMING, parts[0]) || isIn(PERHAPS_NAMING, parts[0]) || parts.some((part) => isIn(REPLACEABLE, part)))
    return false;
  return parts.some((part) => isIn(GRAVE, part)) || (removes(parts) && parts.some((part) => isIn(DATA_NOUNS, part)));
}

/** `lxc-destroy`, `ldapdelete`: an installed program that is named after what it does. */
export const isDestroyingProgram = (name: string, args: readonly Arg[]): boolean =>
  /(delete|destroy|-remove|purge|erase|wipe|flush|uninstall|[-_](del|rm|drop|clear|reset))(\.sh)?$|-(delete|destroy)-/.test(
    name,
  ) && !rehearses(args);

/** A script that only tries something out is often named after it, as `reproduce_wipe.py` is. */
export function isDestroyingScript(name: string, args: readonly Arg[]): boolean {
  const stem = name.replace(/\.\w+$/, '');
  const parts = partsOf(stem);
  return (removes(parts.slice(0, 1)) || isIn(DATA_NOUNS, parts[0])) && isDestroyingTask(stem) && !rehearses(args);
}
