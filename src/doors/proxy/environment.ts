// The variables by which SDKs find their API: `NAME_BASE_URL` or `NAME_API_BASE`, and `NAME_API_KEY`.
import { GateError } from '../../base/errors.js';
import type { UpstreamSettings } from '../../policy/schema/proxy.js';
import { isLong, KEY_NAME, keysOf, withoutKeys } from './keys.js';

type Upstreams = Readonly<Record<string, UpstreamSettings>>;

/** The first two are always served, so that no program reaches them round the gate. The others, once their key is set. */
const KNOWN: Readonly<Record<string, string>> = {
  openai: 'https://api.openai.com/v1',
  anthropic: 'https://api.anthropic.com',
  deepseek: 'https://api.deepseek.com',
};
const ALWAYS = ['openai', 'anthropic'];
const URL_SUFFIXES = ['BASE_URL', 'API_BASE', 'API_URL'];

const variable = (name: string, suffix: string): string => `${name.toUpperCase().replaceAll('-', '_')}_${suffix}`;

/** The upstreams that a program would reach in this environment. */
export function upstreamsIn(env: NodeJS.ProcessEnv): Upstreams {
  const entries = Object.entries(KNOWN).flatMap(([name, standard]) => {
    const apiKey = env[variable(name, 'API_KEY')] || env[variable(name, 'AUTH_TOKEN')] || undefined;
    const holder = URL_SUFFIXES.map((suffix) => variable(name, suffix)).find((each) => env[each]);
    const url = env[holder ?? ''] ?? standard;
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
      throw new GateError('invalid_input', `\`${holder}\` is not an http or https URL`);
    return apiKey || ALWAYS.includes(name) ? [[name, { url, apiKey }] as const] : [];
  });
  return Object.fromEntries(entries);
}

/** The program's environment: each upstream's address leads to the gate, and the token stands wherever a real key stood. */
export function environmentFor(
  env: NodeJS.ProcessEnv,
  upstreams: Upstreams,
  gateUrl: string,
  token: string,
): NodeJS.ProcessEnv {
  const keys = [upstreamsIn(env), upstreams].flatMap((each) => Object.values(each).flatMap(keysOf));
  const changed = Object.fromEntries(
    Object.entries(env).map(([name, value = '']) => [
      name,
      KEY_NAME.test(name) && keys.includes(value) ? token : withoutKeys(value, keys.filter(isLong), token),
    ]),
  );
  for (const name of Object.keys(upstreams)) {
    for (const suffix of URL_SUFFIXES) changed[variable(name, suffix)] = `${gateUrl}/proxy/${name}`;
    // An SDK that has both sends both, and the upstream expects the one that the user chose.
    changed[variable(name, env[variable(name, 'AUTH_TOKEN')] ? 'AUTH_TOKEN' : 'API_KEY')] = token;
    if (env[variable(name, 'API_KEY')]) changed[variable(name, 'API_KEY')] = token;
  }
  const direct = [env.no_proxy ?? env.NO_PROXY, new URL(gateUrl).hostname].filter(Boolean).join(',');
  return direct.startsWith('*') ? changed : { ...changed, NO_PROXY: direct, no_proxy: direct };
}
