import type { Dispatcher } from 'undici';
import type { ToolDefinition } from '../../decide/definition.js';
import type { ToolEnvironment } from '../environment.js';

const DEFAULT_MAX_BYTES = 2_000_000;

export function netTools(env: ToolEnvironment): Record<string, ToolDefinition> {
  const maxBytes = env.policy.document.net?.maxBytes || DEFAULT_MAX_BYTES;
  const network = { proxyResolves: env.policy.document.net?.proxyResolves };
  let dispatcher: Promise<Dispatcher> | undefined;
  env.onClose(async () => (await dispatcher)?.destroy());

  const httpGet: ToolDefinition<{ url: string }> = {
    description: 'Fetch a public http or https URL, following redirects. Gives the status and the text of the reply.',
    group: 'net',
    effect: 'read',
    external: true,
    timeout: 30,
    input: { type: 'object', properties: { url: { type: 'string' } }, required: ['url'] },
    args: { url: { kind: 'url' } },
    async run({ url }, { signal }) {
      dispatcher ??= import('../../kinds/url/dispatcher.js').then(({ dispatcherFor }) =>
        dispatcherFor(env.url, network),
      );
      const { getPage } = await import('./page.js');
      return getPage(url, await dispatcher, maxBytes, signal);
    },
  };
  return { http_get: httpGet };
}
