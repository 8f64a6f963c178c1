// Following links. On a site that the agent has been let read, it may go where a result points, but compose no address.
import type { Args } from '../../base/types.js';
import { KINDS } from '../../kinds/registry.js';
import type { ArgumentReading } from '../../kinds/types.js';
import { type HashKey, hashOf } from './hash.js';
import { linksIn } from './links.js';
import type { Target } from './targets.js';
import type { OriginState } from './types.js';
import type { Value } from './values.js';
import { echoTest } from './vouch.js';

/** The choice among a page's links can carry a few bits out, so a session may read one site only so often unasked. */
const MOST_FETCHES = 20;
const MOST_LINKS = 500;
const SEARCHED_LENGTH = 200_000;

/** The page that a link leads to. A fragment is never sent. */
function pageOf(link: string): URL | undefined {
  const url = /^https?:\/\//i.test(link) ? URL.parse(link) : null;
  if (url) url.hash = '';
  return url ?? undefined;
}

const fetchedPages = (readings: readonly ArgumentReading[]): URL[] =>
  readings.flatMap(({ addresses = [], network }) =>
    network === 'send' ? [] : addresses.flatMap((a) => pageOf(a) ?? []),
  );

/** The sites that a finished call has read. */
export const fetchedHashes = (key: HashKey, readings: readonly ArgumentReading[]): number[] =>
  fetchedPages(readings).map(({ origin }) => hashOf(key, origin));

/**
 * The links in a result, without those that its own command could have printed. `isLocal` says that the result may
 * hold a file's text, which the model could have written.
 */
export function linksOfResult(key: HashKey, text: string, args: Args, readings: readonly ArgumentReading[]) {
  const searched = text.includes('://') ? text.slice(0, SEARCHED_LENGTH).replace(/\\[nrt"]/g, ' ') : '';
  const pages = linksIn(searched)
    .slice(0, MOST_LINKS)
    .flatMap((link) => pageOf(link.replaceAll('&amp;', '&')) ?? []);
  const command = pages.length > 0 && readings.some(({ kind }) => KINDS[kind].code) ? JSON.stringify(args) : '';
  const fetched = fetchedPages(readings);
  const isPrinted = ({ host }: URL): boolean =>
    command.split(host).length - 1 > fetched.filter((page) => page.host === host).length;
  return {
    hashes: pages.filter((page) => !isPrinted(page)).map(({ href }) => hashOf(key, href)),
    isLocal: readings.some(({ kind, paths, external }) => KINDS[kind].actsOnFiles && (!external || paths?.length)),
  };
}

/** A command must do no more with the link than download it: installing from one is no reading. */
const onlyDownloads = ({ text }: Value, { host }: URL): boolean =>
  /^(curl|wget) /.test(text) && text.split(host).length === 2;

/** Whether a fetch of this target follows a link. */
export function isFollowedLink(state: OriginState, target: Target, value: Value): boolean {
  const page = target.form === 'address' ? pageOf(target.value) : undefined;
  if (!page || (value.role === 'shell' && !onlyDownloads(value, page))) return false;
  let fetches = 0;
  state.notes('fetched')?.first([hashOf(state.key, page.origin)], () => ++fetches > MOST_FETCHES);
  if (fetches === 0 || fetches > MOST_FETCHES) return false;
  const isEcho = echoTest(state, target);
  const wroteHost = echoTest(state, { ...target, value: page.host });
  const note = state
    .notes('links')
    ?.first([hashOf(state.key, page.href)], (note) => !isEcho(note) && !(note.isLocal && wroteHost(note)));
  return note !== undefined;
}
