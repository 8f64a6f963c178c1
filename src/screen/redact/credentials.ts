// Secrets that are recognised by their context.
import { matchAt } from '../keywords.js';
import type { Kind, SecretRule } from './span.js';
import { isPasswordLike, isPlaceholder, looksRandom } from './values.js';

/** The pattern starts at the keyword, and ends with the secret, which is its one group. */
function following(kind: Kind, keywords: string[], pattern: RegExp, accept = (_secret: string) => true): SecretRule {
  return {
    keywords,
    find(text, start) {
      const [whole, secret] = matchAt(pattern, text, start) ?? [];
      if (!whole || !secret || isPlaceholder(secret) || !accept(secret)) return undefined;
      return { start: start + whole.length - secret.length, end: start + whole.length, kind };
    },
  };
}

const isLogin = (encoded: string): boolean => /^[ -~]*:[ -~]+$/.test(Buffer.from(encoded, 'base64').toString());

const KEY_HEADER = /-----BEGIN [A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)?-----/y;
const KEY_FOOTER = /-----END [A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)?-----/y;
const KEY_MATERIAL = /^[\s\S]{0,300}?[A-Za-z\d+/]{40}|^(?:\s|\\[nr]){1,80}[A-Za-z\d+/]{8}/;
/** Lines of base64, with whatever a tool or a string literal puts between them. */
const KEY_LINES = /(?:[\s\S]{0,120}?[A-Za-z\d+/=]{40,8192}){0,400}(?:(?:\r?\n|\\n)[A-Za-z\d+/=]{1,39}(?![ \w]))?/y;
const KEY_LINES_BEFORE = /(?<=((?:[A-Za-z\d+/]{60,76}\r?\n){1,200}(?:[A-Za-z\d+/=]{1,76}\r?\n)?))/y;

const PRIVATE_KEY: SecretRule = {
  keywords: ['-----begin '],
  find(text, start) {
    const header = matchAt(KEY_HEADER, text, start)?.[0];
    if (!header) return undefined;
    const bodyStart = start + header.length;
    const dashes = text.indexOf('-----', bodyStart);
    const body = text.slice(bodyStart, dashes < 0 ? undefined : dashes);
    if (!KEY_MATERIAL.test(body)) return undefined;
    const footer = dashes < 0 ? undefined : matchAt(KEY_FOOTER, text, dashes)?.[0];
    const end = footer ? dashes + footer.length : bodyStart + (matchAt(KEY_LINES, body, 0)?.[0].length ?? 0);
    return { start, end, kind: 'private-key' };
  },
};

/** The end of a key whose start is not shown, as `tail` prints it. */
const PRIVATE_KEY_END: SecretRule = {
  keywords: ['-----end '],
  find(text, start) {
    const lines = matchAt(KEY_FOOTER, text, start) && matchAt(KEY_LINES_BEFORE, text, start)?.[1];
    return lines ? { start: start - lines.length, end: start, kind: 'private-key' } : undefined;
  },
};

export const CREDENTIAL_RULES: readonly SecretRule[] = [
  PRIVATE_KEY,
  PRIVATE_KEY_END,
  // A password may hold `@` or `/`. Digits and a slash are a port and a path.
  following(
    'password',
    ['://'],
    /:\/\/[^\s:/"'<>[\]]{0,128}:(?!\d{1,5}[/?#,])([^\s/"'<>]{1,512}(?=@[\w[-])|[^\s:@"'<>]{1,128}(?=@[\w[-]))/y,
  ),
  following('token', ['://'], /:\/\/([\w-]{20,256})(?=@[\w[-])/y, looksRandom),
  following('token', ['bearer '], /bearer {1,4}([\w.~+/-]{15}[\w.~+/-]*[\w=]=?)/iy, looksRandom),
  following('token', ['authorization'], /authorization\\?["']?[:=] ?\\?["']?(?:bearer|token|bot) ([\w.~+/=-]{8,})/iy),
  following('password', ['basic '], /basic ([A-Za-z\d+/]{8,1024}={0,2})/iy, isLogin),
  following('token', ['cookie:'], /cookie: ([\w.-]{1,64}=(?:(?!cookie:)[^\r\n"'\\]){8,8192})/iy, (cookies) =>
    cookies.split(/[;=]/).some(looksRandom),
  ),
  following(
    'password',
    ['login '],
    /login \S{1,128}\s{1,16}password (?<=machine \S{1,256}\s{1,16}login[\s\S]{1,160})(\S+)/y,
  ),
  following('password', ['curl '], /curl (?:[^\s]{1,200} ){0,8}?(?:-u|--user) ["']?[^\s:]{1,128}:([^\s"']{1,512})/y),
  following('password', ['mysql'], /mysql(?:dump|admin)? (?:[^\s]{1,200} ){0,8}?-p["']?([^\s"']{1,256})/y),
  following(
    'password',
    [' login ', 'sshpass '],
    /(?:sshpass| login(?= -| \S{1,200} -)) (?:[^\s]{1,200} ){0,6}?-p ?["']?([^\s"']{1,256})/y,
    isPasswordLike,
  ),
  following(
    'secret',
    ['--from-literal'],
    /(?<=create secret [\s\S]{1,400})--from-literal[= ]["']?[\w.-]{1,64}=["']?([^\s"']{1,4096})/y,
    isPasswordLike,
  ),
  following('password', ['redis-cli '], /redis-cli (?:[^\s]{1,200} ){0,8}?-a ["']?([^\s"']{1,256})/y),
  following(
    'password',
    ['define('],
    /define\( ?['"]\w{0,32}(?:PASSWORD|SECRET|AUTH_KEY|SALT)['"], ?'([^'\n]{1,256})(?=')/y,
  ),
  following(
    'secret',
    ['password is', 'secret is', 'api key is'],
    /[a-z ]{6,8} is:? ["'`]?([\w+/=!@#$%^&*-]{16,512})/iy,
    looksRandom,
  ),
  following('password', ['identified by'], /identified by '([^'\n]{1,256})(?=')/iy),
  following(
    'password',
    ["password '"],
    /(?<=\b(?:create|alter) (?:user|role) [^;\n]{1,200})password '([^'\n]{1,256})(?=')/iy,
  ),
  following(
    'password',
    ['requirepass ', 'masterauth '],
    /(?<=^|--)[a-z]{10,11} ["']?([^\s"']{1,512})(?=["']?(?:$| --))/my,
  ),
  // The signature of a signed link lets anyone use it.
  following('token', ['&sig=', '?sig='], /.sig=([\w%+/=-]{24,512})/y, looksRandom),
  following('token', ['hooks.slack.com/'], /hooks\.slack\.com\/[a-z]{1,12}\/(T[\w/]{24,128})/y),
  following('token', ['/api/webhooks/'], /\/api\/webhooks\/\d{10,24}\/([\w-]{40,128})/y),
  following(
    'token',
    ['/bot/v2/hook/', '/webhook/send?key='],
    /\/(?:bot\/v2\/hook\/|webhook\/send\?key=)([\w-]{20,64})/y,
  ),
  following('token', [':aa'], /(?<=\d{8}):(AA[\w-]{33})(?![\w-])/y),
];
