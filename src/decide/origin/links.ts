import { hasPublicSuffix } from '../../kinds/url/domains.js';
import { atomsOf, UNSPACED, WIDE_MARKS } from './tokens.js';

const words = (list: string): ReadonlySet<string> => new Set(list.split(' '));

/** Top-level domains that are common members in code, as in `user.name`. In a text they need `www.` or a path. */
const MEMBER_ENDINGS = words('name data map next read run save target');
/** Top-level domains that far more often close a file's name or a member in code than a host. */
const SHARED_ENDINGS = words('md py rs sh pl ml mk so ps tf id in is as at pm am zip java');
/** Endings that no host has. */
const FILE_ENDINGS = words(
  'js ts rb go cs kt hs gz xz db on of if ok el ex fs vb ui pb txt pdf doc docx xls xlsx ppt pptx csv tsv json jsonl ' +
    'yaml yml toml xml html htm css scss png jpg jpeg gif svg tsx jsx mjs cjs vue cpp hpp php sql log ini cfg conf ' +
    'env lock tar tgz rst ipynb swift',
);

const LETTER =
  '\\w\\u00ad\\u00c0-\\u0dff\\u1e00-\\u1fff\\u200b-\\u200d\\u2060\\uff10-\\uff19\\uff21-\\uff3a\\uff41-\\uff5a';
const LABEL = `[${LETTER}-]+`;
const TAIL = `(?:(?!\\]\\()[^\\s<>"\`${WIDE_MARKS}]){1,8192}`;
const HOST = `${LABEL}(?:[.\\uff0e]${LABEL}){1,127}`;
const WIDE_HOST = `(?<![${UNSPACED}])[${UNSPACED}]+(?:\\.${LABEL}){1,127}`;
const LINK = new RegExp(
  [
    `(?<![a-z])(?:[a-z]{2,16}://|(?:https?|javascript):(?=[\\w/\\\\])|data:(?=\\w+/))${TAIL}`,
    `(?<![${LETTER}.+%-])[${LETTER}.+%-]+(?:'[${LETTER}.+%-]+)?@${HOST}`,
    `(?:(?<![${LETTER}-])${HOST}|${WIDE_HOST})(?::\\d+)?(?:[/?#]${TAIL})?`,
  ].join('|'),
  'gi',
);
const SCHEME = /^(?:[a-z]{2,16}:\/\/|(?:https?|javascript|data):)/i;
const IPV4 = /^\d{1,3}(?:\.\d{1,3}){3}$/;
const MAIL = /^[^\s@/:]+@[^\s@/:]+\.[^\s@/:\d]+$/;
const WHOLE_HOST = new RegExp(`^(?://)?(?:[^\\s/@]*@(?=.*/))?[${LETTER}${UNSPACED}.-]+(?::\\d+)?(?:[/?#].*)?$`, 's');
/** Prose in an unspaced script that follows a link directly. */
const RUN_ON = new RegExp(`(?<=^[!-~]*[a-z\\d])[${UNSPACED}][^./@]*$`, 'i');
const CLOSERS: Readonly<Record<string, string>> = { ')': '(', ']': '[', '}': '{' };

export const hasScheme = (text: string): boolean => SCHEME.test(text);
export const isMail = (text: string): boolean => MAIL.test(text);

/** The part of an address before its path, without the scheme. */
export const authorityOf = (address: string): string =>
  address.replace(/^(?:[a-z]+:)?\/\//i, '').split(/[/?#]/, 1)[0] ?? '';

const hostOf = (address: string): string => authorityOf(address).replace(/:\d+$/, '').replace(/\.$/, '');

const labelsOf = (host: string): string[] => host.split(/[.\uff0e]/).map((label) => atomsOf(label).join(''));

/** The last label of a dotted name, if it could be a top-level domain. */
function endingOf(host: string): string | undefined {
  const labels = labelsOf(host);
  const ending = labels.at(-1) ?? '';
  return labels.length > 1 && /^(?:xn\w+|\D{2,})$/.test(ending) && !FILE_ENDINGS.has(ending) ? ending : undefined;
}

/** Whether a name without a scheme is a link beyond doubt, as `example.com` is and `README.md` is not. */
export function isBareLink(name: string): boolean {
  const host = hostOf(name);
  if (IPV4.test(host)) return true;
  const ending = endingOf(host);
  if (ending === undefined) return false;
  if (/^www\./i.test(host) || name.includes('/')) return true;
  if (SHARED_ENDINGS.has(ending) || MEMBER_ENDINGS.has(ending)) return false;
  return ending.startsWith('xn') || hasPublicSuffix(labelsOf(host).join('.'));
}

/** Whether a whole value could be fetched as it stands. */
export function couldBeFetched(value: string): boolean {
  if (!WHOLE_HOST.test(value)) return hasScheme(value) && !/\s/.test(value);
  const host = hostOf(value);
  const ending = endingOf(host);
  // `setup.sh` is taken for a file, but `data.evil.sh` could carry data out.
  return isBareLink(value) || (ending !== undefined && (!SHARED_ENDINGS.has(ending) || host.split('.').length > 2));
}

/** Drops the punctuation of the sentence around a link. */
function trimmed(match: string): string {
  const link = match.replace(RUN_ON, '');
  let end = link.length;
  for (; end > 0; end--) {
    const last = link.charAt(end - 1);
    const opener = CLOSERS[last];
    if (opener ? link.includes(opener) : !".,;:!?*'".includes(last)) break;
  }
  return link.slice(0, end);
}

/** The links and mail addresses in a text, each whole, as a reader's program would take it. */
export function linksIn(text: string): string[] {
  const links = new Set<string>();
  for (const match of text.match(LINK) ?? []) {
    const link = trimmed(match);
    if (hasScheme(link) || isMail(link) || isBareLink(link)) links.add(link);
  }
  return [...links];
}
