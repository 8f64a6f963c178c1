import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { CSRF_KEY, isOutage, me, RETRY_MS } from '../lib/api.js';
import { identify } from '../lib/identify.js';
import { language, shortcuts, theme } from '../lib/preferences.js';
import { route } from '../lib/route.js';
import { useShared } from '../lib/shared.js';
import { Frame } from './frame.js';
import { SignIn } from './sign-in.js';

export function App(): VNode | null {
  const person = useShared(me);
  const [attempt, setAttempt] = useState<{ error?: unknown }>();
  const { documentElement } = document;
  documentElement.lang = useShared(language) === 'zh' ? 'zh-CN' : 'en';
  documentElement.dataset.theme = useShared(theme);
  documentElement.dataset.shortcuts = useShared(shortcuts);

  useLayoutEffect(() => {
    const check = (): void =>
      void identify().then(
        () => setAttempt({}),
        (error: unknown) => {
          setAttempt({ error });
          if (isOutage(error)) setTimeout(check, RETRY_MS);
        },
      );
    check();
    // This runs before any page is drawn, which would take the link's code for an id and ask the server for it.
    route.subscribe(({ page }) => page === 'sign-in' && check());
    // Another tab has signed in or out. One that waits on a link to a request goes straight on to it.
    addEventListener('storage', ({ key }) => key === CSRF_KEY && check());
  }, []);

  if (person) return <Frame key={JSON.stringify([person.tenant, person.subject, person.access])} person={person} />;
  return attempt ? <SignIn error={attempt.error} /> : null;
}
