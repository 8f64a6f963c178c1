import { wordSet } from '../base/lists.js';
import { wordsOf } from './words.js';

const READING_VERBS = wordSet('get list search read find fetch describe view show lookup count');
const CHANGING_WORDS =
  wordSet(`and or then n ack acknowledge activate add append apply approve assign cancel claim clean
  clear close consume create deactivate decrement del delete destroy disable dismiss drop edit enable erase exec execute
  fix incr increment insert install invite kill lock mark modify move overwrite pay pop prune publish purge put rebuild
  refresh reindex reject remove rename reorder replace reset resolve restart restore revert revoke rewrite rotate save
  send set stop submit subscribe substitute terminate truncate uninstall unlock unsubscribe update upload upsert wipe write`);
/** Verbs in `fetch_merge` and `list_push`, nouns in `get_merge_request` and `list_deploy_keys`. */
const VERBS_OR_NOUNS = wordSet('archive change deploy import merge patch push refund start sync transfer trigger');
/** Resolving one of these looks it up. Resolving anything else, such as an incident, closes it. */
const RESOLVED_BY_LOOKUP = wordSet(
  'library package id name dns domain host hostname address url uri path symbol handle',
);

/** The part of an MCP tool that tells its effect. */
export interface NamedTool {
  /** Its server's name for it, without a host's prefix. */
  readonly name: string;
  readonly annotations?: { readonly readOnlyHint?: boolean; readonly destructiveHint?: boolean };
}

function wordsRead([verb = '', ...rest]: readonly string[]): boolean {
  if (verb === 'resolve') return rest.length > 0 && rest.every((word) => RESOLVED_BY_LOOKUP.has(word));
  const takesNoun = /^(get|describe|show)$/.test(verb) || (verb === 'list' && rest.at(-1)?.endsWith('s'));
  return READING_VERBS.has(verb) && !rest.some((word) => isChanging(word) && !(takesNoun && VERBS_OR_NOUNS.has(word)));
}

/** Such a word is a noun after a verb that takes one, as in `get_merge_request`. */
export const mayBeNoun = (word: string): boolean => VERBS_OR_NOUNS.has(word);

export const isChanging = (word: string): boolean => CHANGING_WORDS.has(word) || VERBS_OR_NOUNS.has(word);

/** Annotations decide. Without them the name must start with a reading verb and hold no changing one. */
export const isRead = ({ name, annotations }: NamedTool): boolean =>
  annotations?.readOnlyHint ?? (!annotations?.destructiveHint && wordsRead(wordsOf(name)));

/** The effect by annotations alone, with the protocol's cautious defaults. */
export const annotatedEffect = ({ annotations }: NamedTool): 'read' | 'write' | 'destructive' =>
  annotations?.readOnlyHint ? 'read' : annotations?.destructiveHint === false ? 'write' : 'destructive';
