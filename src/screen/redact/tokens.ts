import { matchAt } from '../keywords.js';
import type { Kind, SecretRule } from './span.js';

/** An escape such as `\n` or `%20` ends a word although it ends in a letter or digit. */
const WORD_START = /(?<![A-Za-z\d])|(?<=\\[nrt]|%[\dA-F]{2}|\[[\d;]{0,12}m)/y;
const SAMPLE = /x{8}|X{8}|0{16}|EXAMPLE|(?:your|YOUR)[-_]/;
/** Words joined by dashes, as in the class name `sk-fading-circle-container`. */
const WORDS = /^(?:[a-z]{1,14}\d{0,4}[-_]|\d{1,8}[-_]){1,24}(?:[a-z]{0,14}\d{0,4}|\d{1,8})$/;

/** Some issuers join parts with dots. A file's ending or the next sentence is no such part. */
const DOTTED_PARTS = /(?:\.(?=[\w-]{0,15}\d|[\w-]{16})[\w-]{6,4096}){0,4}/y;
const BASE64_BEFORE = /(?<=([A-Za-z\d+/]{0,64}))/y;
const BASE64_RUN = /[A-Za-z\d+/]{0,128}/y;

/** In an image or an archive in base64, a short prefix such as `AKIA` occurs by chance. */
function isWithinBase64(text: string, start: number, token: string): boolean {
  if (!/^[A-Za-z\d]+$/.test(token)) return false;
  const [before = '', from = ''] = [matchAt(BASE64_BEFORE, text, start)?.[1], matchAt(BASE64_RUN, text, start)?.[0]];
  return before.length + from.length >= 64 && before.length + from.length - token.length > 41;
}

/** A credential that its issuer marks with a prefix. The pattern starts at the keyword. */
function prefixed(kind: Kind, keywords: string, pattern: RegExp): SecretRule {
  return {
    keywords: keywords.split(' '),
    find(text, start) {
      const token = matchAt(WORD_START, text, start) && matchAt(pattern, text, start)?.[0];
      if (!token || (token.length < 200 && (SAMPLE.test(token) || WORDS.test(token)))) return undefined;
      if (isWithinBase64(text, start, token)) return undefined;
      const end = start + token.length;
      return { start, end: end + (matchAt(DOTTED_PARTS, text, end)?.[0].length ?? 0), kind };
    },
  };
}

// Each open-ended run is the last part of its pattern, or cannot hold its own keyword at the start of a word:
// this keeps the search linear.
export const TOKEN_RULES: readonly SecretRule[] = [
  prefixed('api-key', 'sk-', /sk-[\w-]{20}[\w-]*/y),
  prefixed('api-key', 'sk_ rk_', /[sr]k_(?:(?:live|test|prod)_[A-Za-z\d]{16}|[a-f\d]{40})\w*/y),
  prefixed('api-key', 'akia asia abia acca', /A(?:KIA|SIA|BIA|CCA)[A-Z\d]{16}(?![A-Za-z\d])/y),
  prefixed('api-key', 'aiza gocspx- ya29.', /(?:AIza[\w-]{35}|GOCSPX-[\w-]{24}|ya29\.[\w.-]{30})[\w-]*/y),
  prefixed('api-key', 'ltai akid aklt', /(?:LTAI[A-Za-z\d]{12}|AK(?:ID|LT)[A-Za-z\d]{32})[A-Za-z\d]*/y),
  prefixed('api-key', 'sg.', /SG\.[\w-]{16,32}\.[\w-]{32}[\w-]*/y),
  prefixed('api-key', 'gsk_ xai- pplx- r8_ hf_', /(?:gsk_|xai-|pplx-|r8_|hf_)[A-Za-z\d]{30}[A-Za-z\d]*/y),
  prefixed('api-key', 'lin_api_ sb_secret_ lsv2_', /(?:lin_api_|sb_secret_|lsv2_)[\w-]{30}[\w-]*/y),
  prefixed('api-key', 'tvly- nvapi- pmak- xkeysib-', /(?:tvly|nvapi|PMAK|xkeysib)-[\w-]{30}[\w-]*/y),
  prefixed('token', 'ghp_ gho_ ghu_ ghs_ ghr_ github_pat_', /(?:gh[pousr]|github_pat)_\w{20}\w*/y),
  prefixed('token', 'glpat- glrt- gldt- glptt-', /gl(?:pat|rt|dt|ptt)-[\w-]{20}(?:[\w.-]*[\w-])?/y),
  prefixed('token', 'xox xapp-', /(?:xox[abeoprs]|xapp)-\d[A-Za-z\d-]{9}[A-Za-z\d-]*/y),
  prefixed('token', 'npm_ ntn_ sbp_ dapi', /(?:(?:npm|ntn|sbp)_[A-Za-z\d]{36}|dapi[a-f\d]{32})[A-Za-z\d]*/y),
  prefixed('token', 'pypi- hvs. hvb. dckr_pat_', /(?:pypi-Ag|hv[sb]\.|dckr_pat_)[\w-]{24}[\w-]*/y),
  prefixed('token', 'dop_v1_ doo_v1_ shpat_ shpss_ shpca_', /(?:do[po]_v1|shp(?:at|ss|ca))_[a-fA-F\d]{32}\w*/y),
  prefixed('token', 'glsa_ sntrys_ sntryu_ figd_ atatt3', /(?:glsa_|sntry[su]_|figd_|ATATT3)[\w=-]{32}[\w+/=-]*/y),
  prefixed('token', 'dp.', /dp\.(?:st|pt|sa|ct|scim|audit)\.(?:[a-z\d_-]{2,35}\.)?[A-Za-z\d]{40}[A-Za-z\d]*/y),
  prefixed('token', 'pscale_ tskey- sq0', /(?:pscale_(?:tkn|pw|oauth)_|tskey-|sq0(?:atp|csp)-)[\w-]{22}[\w-]*/y),
  prefixed('token', 'nfp_ rubygems_ pul- fo1_', /(?:nfp_|rubygems_|pul-|fo1_)[\w-]{36}[\w-]*/y),
  prefixed('token', 'eyj', /eyJ(?:(?![_-]eyJ)[\w-]){8,16384}\.ey[\w-]+\.[\w-]*/y),
  prefixed('secret', 'whsec_', /whsec_[A-Za-z\d+/]{24}[A-Za-z\d+/=]*/y),
  prefixed('private-key', 'age-secret-key-', /AGE-SECRET-KEY-1[A-Z\d]{58}/y),
];
