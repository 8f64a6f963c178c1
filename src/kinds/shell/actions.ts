// What a command that sends is called when a user asks for it.
import { checkoutOf, originOf } from '../path/repository.js';
import type { Request } from '../types.js';
import { type Arg, baseName } from './arg.js';
import { type Options, parseOptions, wordsOf } from './options.js';
import type { Shell } from './types.js';

const GRAMMAR = {
  valued:
    wordsOf(`-R --repo -C -c -o -t --title -b --body -F --body-file -m --message --description -n --notes --comment
    -l --label -B --base -H --head --assignee --reviewer --add-label --add-reviewer --tag --access --filter`),
  attached: wordsOf(''),
  singleDash: false,
  flagsEndAfter: Infinity,
};

const FORGE_ACTIONS: Readonly<Record<string, string>> = {
  'pr create': 'open-pr',
  'pr edit': 'edit-pr',
  'pr update': 'edit-pr',
  'pr ready': 'edit-pr',
  'pr merge': 'merge-pr',
  'pr close': 'close-pr',
  'pr review': 'review-pr',
  'pr approve': 'approve-pr',
  'pr comment': 'comment',
  'pr note': 'comment',
  'issue comment': 'comment',
  'issue note': 'comment',
  'issue create': 'open-issue',
  'issue edit': 'edit-issue',
  'issue update': 'edit-issue',
  'issue close': 'close-issue',
  'run rerun': 'rerun-ci',
  'ci retry': 'rerun-ci',
  'release create': 'release',
};
const PUBLISHES =
  /^((npm|pnpm|yarn|bun|deno|cargo|uv|poetry|pdm|hatch|dart pub|flutter pub) publish|mix hex\.publish|twine upload|gem push)( |$)/;
const MAIN_BRANCH = /(^|[:/])(main|master|trunk|develop|production|release)$/;

/** Whether each repository that the command names is the one that it runs in. */
function staysInRepository({ operands, valuesOf }: Options, { scope, path }: Shell): boolean {
  const { folders } = scope.state;
  if (folders.length === 0 || !folders.every(path.inside) || scope.get('GH_REPO') || scope.get('GH_HOST')) return false;
  const named = [...valuesOf('-R --repo'), ...operands.filter(({ text }) => text.includes('://'))];
  const checkout = named.length > 0 && checkoutOf(folders[0] ?? '');
  const plain = (address: string): string =>
    address
      .toLowerCase()
      .replace(/^(\w+:\/\/)?([^/]*@)?|\.git$|\/(-\/)?(pull|issues|merge_requests)\/.*/g, '')
      .replace(':', '/');
  const own = checkout ? plain(originOf(checkout)) : '';
  return named.every(({ text }) => own !== '' && [own, own.replace(/^[^/]*\//, '')].includes(plain(text)));
}

function forgeRequests(options: Options, shell: Shell): Request[] | undefined {
  const [object = '', verb = '', subject = ''] = options.operands.map(({ text }) => text);
  const listed = FORGE_ACTIONS[`${object.replace(/^mr$/, 'pr')} ${verb}`];
  if (!listed) return undefined;
  if (options.surely('--admin') || !staysInRepository(options, shell)) return [];
  const action = listed === 'review-pr' && options.has('-a --approve') ? 'approve-pr' : listed;
  const number = /^(?:#|.*\/)?(\d+)$/.exec(subject)?.[1];
  return [action, `${action} ${number ?? 'this'}`];
}

/** A pull request needs its branch pushed, but no other. */
function pushRequests({ operands, has }: Options): Request[] | undefined {
  const [, remote = 'origin', ...refs] = operands.map(({ text }) => text);
  if (remote !== 'origin') return undefined;
  return has('--all --tags') || refs.some((ref) => MAIN_BRANCH.test(ref)) ? ['push'] : ['push', 'open-pr'];
}

/** The requests that would each cover a command. Undefined if its action is not known. */
export function requestsFor([first, ...args]: readonly Arg[], shell: Shell): Request[] | undefined {
  const program = baseName(first?.text ?? '');
  const options = parseOptions(args, GRAMMAR);
  const verb = options.operands[0]?.text ?? '';
  if (program === 'gh' || program === 'glab') return forgeRequests(options, shell);
  if (program === 'git' && verb === 'push') return pushRequests(options);
  if (/^(docker|podman)$/.test(program) && verb === 'push') return ['push-image'];
  if (/^(claude|claude-code|codex|gemini|opencode|cursor-agent)$/.test(program)) return [];
  const words = options.operands.slice(0, 2).map(({ text }) => text);
  if (PUBLISHES.test([program, ...words].join(' '))) return ['publish'];
  if (!/^((run|staging|production) )?(gh-)?deploy\b/.test(words.join(' '))) return undefined;
  return args.some(({ text }) => /\bprod(uction)?\b/.test(text)) ? ['deploy-production'] : ['deploy'];
}
