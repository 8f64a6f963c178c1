import type { ComponentType, VNode } from 'preact';
import { useErrorBoundary, useLayoutEffect, useState } from 'preact/hooks';
import type { Me, Summary } from '../../../src/doors/http/contract.js';
import { pageNames } from '../i18n/common.js';
import { halting, shell } from '../i18n/shell.js';
import { mayAct, me } from '../lib/api.js';
import { compact } from '../lib/format.js';
import { useKeys } from '../lib/keys.js';
import { followServer, reachable, summary } from '../lib/live.js';
import { linkTo, type Route, route } from '../lib/route.js';
import { useShared } from '../lib/shared.js';
import { Audit } from '../pages/audit/index.js';
import { Grants } from '../pages/grants.js';
import { Inbox } from '../pages/inbox/index.js';
import { Overview } from '../pages/overview/index.js';
import { Review } from '../pages/review/index.js';
import { Sessions } from '../pages/sessions/index.js';
import { Suggestions } from '../pages/suggestions.js';
import { Icon, type IconName } from '../ui/icon.js';
import { Loading, Problem } from '../ui/loaded.js';
import { Notice, Page } from '../ui/parts.js';
import { Message, Text } from '../ui/text.js';
import { Toasts } from '../ui/toasts.js';
import { Brand } from './brand.js';
import { HaltBanners, HaltDialog } from './halts.js';
import { Settings } from './settings.js';

interface Destination {
  readonly name: keyof typeof pageNames;
  readonly icon: IconName;
  readonly View: ComponentType<{ route: Route }>;
  readonly isOperatorOnly?: boolean;
  readonly count?: (waiting: Summary) => number;
}

const PAGES: readonly [Destination, ...Destination[]] = [
  { name: 'approvals', icon: 'inbox', View: Inbox, count: ({ pending }) => pending },
  { name: 'review', icon: 'flag', View: Review, count: (all) => all.uncertain + all.pins + Number(all.policyWaiting) },
  { name: 'sessions', icon: 'timeline', View: Sessions },
  { name: 'grants', icon: 'key', View: Grants },
  { name: 'audit', icon: 'log', View: Audit },
  { name: 'overview', icon: 'chart', View: Overview },
  { name: 'suggestions', icon: 'bulb', View: Suggestions, isOperatorOnly: true },
];

const openPages = (): Destination[] => PAGES.filter(({ isOperatorOnly }) => !isOperatorOnly || me.value?.operator);

function Navigation({ current }: { current: Destination }): VNode {
  const waiting = useShared(summary);
  document.title = `${waiting?.pending ? `(${compact(waiting.pending)}) ` : ''}${pageNames[current.name]} · gatelatch`;
  useKeys(Object.fromEntries(openPages().map(({ name }, index) => [index + 1, () => location.assign(linkTo(name))])));
  return (
    <nav aria-label={shell.pages}>
      {openPages().map(({ name, icon, count }) => (
        <a key={name} href={linkTo(name)} aria-current={name === current.name ? 'page' : undefined}>
          <Icon name={icon} />
          {pageNames[name]}
          {waiting && count?.(waiting) ? <span class="count">{compact(count(waiting))}</span> : null}
        </a>
      ))}
    </nav>
  );
}

/** It stands outside the other banners, which scroll. */
function Observing(): VNode | null {
  if (!useShared(summary)?.observing) return null;
  return (
    <p class="observing" role="alert">
      <Icon name="warning" />
      <span>
        <strong>{shell.observing}</strong> <Message of={shell.observingText} />
      </span>
    </p>
  );
}

function Banners(): VNode {
  const failing = useShared(summary)?.failingChannels ?? 0;
  return (
    <div class="banners" aria-live="polite">
      {!useShared(reachable) && (
        <Notice tone="warn" icon="warning">
          {shell.offline}
        </Notice>
      )}
      <HaltBanners />
      {failing > 0 && (
        <Notice tone="warn" icon="bell">
          <p>
            {shell.failingChannels(failing)} <a href={linkTo('overview')}>{shell.details}</a>
          </p>
        </Notice>
      )}
    </div>
  );
}

/** A page that throws leaves the rest of the console working, including the halt button. */
function Guarded({ View, at }: { View: Destination['View']; at: Route }): VNode {
  const [error, retry] = useErrorBoundary();
  if (!error) return <View route={at} />;
  return (
    <Page title={shell.crashed}>
      <Problem error={error} retry={retry} />
    </Page>
  );
}

export function Frame({ person }: { person: Me }): VNode {
  const at = useShared(route);
  const [dialog, setDialog] = useState<'halt' | 'settings'>();
  // Pages load only once the event stream has its starting point, so that no change falls between the two.
  const [isFollowing, setFollowing] = useState(false);
  const page = openPages().find(({ name }) => name === at.page) ?? PAGES[0];
  const close = (): void => setDialog(undefined);
  useLayoutEffect(followServer, []);
  useLayoutEffect(() => summary.subscribe(() => setFollowing(true)), []);
  useKeys({ '?': () => setDialog('settings') });

  return (
    <div class="shell">
      <Brand />
      <Navigation current={page} />
      <main>
        <Observing />
        <Banners />
        {isFollowing ? <Guarded key={page.name} View={page.View} at={at} /> : <Loading />}
      </main>
      <aside class="tools">
        {mayAct() && (
          <button type="button" class="button quiet wary" onClick={() => setDialog('halt')}>
            <Icon name="halt" />
            {halting.halt}
          </button>
        )}
        <button type="button" class="button quiet" aria-label={shell.settings} onClick={() => setDialog('settings')}>
          <Icon name="settings" />
          <span class="account clipped">
            <Text of={person.subject} />
          </span>
        </button>
      </aside>
      {dialog === 'halt' && <HaltDialog onClose={close} />}
      {dialog === 'settings' && <Settings person={person} onClose={close} />}
      <Toasts />
    </div>
  );
}
