import type { VNode } from 'preact';
import type { Me } from '../../../src/doors/http/contract.js';
import { common } from '../i18n/common.js';
import { deciding, inbox } from '../i18n/inbox.js';
import { shell } from '../i18n/shell.js';
import { useAction } from '../lib/action.js';
import { signOut } from '../lib/identify.js';
import { language, shortcuts, theme } from '../lib/preferences.js';
import { Segments } from '../ui/controls.js';
import { Dialog } from '../ui/dialog.js';
import { Problem } from '../ui/loaded.js';
import { Facts } from '../ui/parts.js';

const LANGUAGES = [
  ['en', 'English'],
  ['zh', '中文'],
] as const;

export function LanguageSwitch({ isLabelHidden }: { isLabelHidden?: boolean }): VNode {
  return (
    <Segments
      label={shell.language}
      isLabelHidden={isLabelHidden}
      options={LANGUAGES}
      value={language.value}
      onChange={(choice) => language.set(choice)}
    />
  );
}

function KeyList(): VNode {
  const keys = {
    a: deciding.approve,
    'j k': shell.move,
    m: deciding.confirmRemember,
    '/': inbox.filter,
    r: deciding.confirmReject,
    '1–7': shell.goTo,
    c: deciding.confirmCorrect,
  };
  return (
    <dl class="key-list">
      {Object.entries(keys).map(([key, does]) => (
        <div key={key}>
          <dt>{does}</dt>
          <dd>
            <kbd>{key}</kbd>
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function Settings({ person, onClose }: { person: Me; onClose: () => void }): VNode {
  const action = useAction();
  return (
    <Dialog title={shell.settings} onClose={onClose}>
      <LanguageSwitch />
      <Segments
        label={shell.theme}
        options={(['system', 'light', 'dark'] as const).map((name) => [name, shell[name]])}
        value={theme.value}
        onChange={(choice) => theme.set(choice)}
      />
      <div class="stack keyboard">
        <Segments
          label={shell.shortcuts}
          options={(['on', 'off'] as const).map((name) => [name, shell[name]])}
          value={shortcuts.value}
          onChange={(choice) => shortcuts.set(choice)}
        />
        <KeyList />
      </div>
      <div class="card padded cluster spread">
        <Facts
          of={[
            [common.user, person.subject],
            [shell.tenant, person.tenant],
            [shell.access, shell[person.access]],
            [shell.roles, person.roles.join(', ')],
          ]}
        />
        <button type="button" class="button small" onClick={() => action.run(signOut)}>
          {shell.signOut}
        </button>
      </div>
      <Problem error={action.error} />
    </Dialog>
  );
}
