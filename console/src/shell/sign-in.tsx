import type { VNode } from 'preact';
import type { SignInHelp } from '../../../src/doors/http/contract.js';
import { signIn } from '../i18n/shell.js';
import { address, api } from '../lib/api.js';
import { language } from '../lib/preferences.js';
import { useResource } from '../lib/resource.js';
import { Problem } from '../ui/loaded.js';
import { Message } from '../ui/text.js';
import { Brand } from './brand.js';
import { LanguageSwitch } from './settings.js';

function LinkAdvice({ help }: { help: SignInHelp | undefined }): VNode {
  const server = new URL('.', location.href).href.replace(/\/$/, '');
  return (
    <>
      <p class="muted">
        <Message of={help ? (help[language.value] ?? help.en) : signIn.byLink} />
      </p>
      {!help && (
        <code class="command">
          <span>gatelatch token</span> <span>--role approver</span> <span>--link</span> <span>--url {server}</span>
        </code>
      )}
    </>
  );
}

export function SignIn({ error }: { error: unknown }): VNode {
  const methods = useResource(() => api('GET /auth/methods'), []).value;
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
        {methods && <LinkAdvice help={methods.help} />}
      </div>
      <LanguageSwitch isLabelHidden />
    </main>
  );
}
