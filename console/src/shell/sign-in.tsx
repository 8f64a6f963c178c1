import type { VNode } from 'preact';
import { signIn } from '../i18n/shell.js';
import { address, api } from '../lib/api.js';
import { useResource } from '../lib/resource.js';
import { Problem } from '../ui/loaded.js';
import { Message } from '../ui/text.js';
import { Brand } from './brand.js';
import { LanguageSwitch } from './settings.js';

export function SignIn({ error }: { error: unknown }): VNode {
  const methods = useResource(() => api('GET /auth/methods'), []).value;
  const server = new URL('.', location.href).href.replace(/\/$/, '');
  document.title = `${signIn.title} · gatelatch`;
  return (
    <main class="sign-in">
      <Brand />
      <div class="card stack">
        <h1>{signIn.title}</h1>
        <Problem error={error} />
        {methods?.oidc && (
          <a class="button primary" href={address('/auth/oidc/start', { next: location.hash.slice(1) })}>
            {signIn.withProvider}
          </a>
        )}
        <p class="muted">
          <Message of={signIn.byLink} />
        </p>
        <code class="command">
          <span>gatelatch token</span> <span>--role approver</span> <span>--link</span> <span>--url {server}</span>
        </code>
      </div>
      <LanguageSwitch isLabelHidden />
    </main>
  );
}
