import type { VNode } from 'preact';
import { useId, useState } from 'preact/hooks';
import type { ApproveOptions } from '../../../../src/approvals/types.js';
import { deciding } from '../../i18n/inbox.js';
import { Dialog } from '../../ui/dialog.js';
import { Fields } from '../../ui/fields.js';
import { Section } from '../../ui/parts.js';
import { Message, Text } from '../../ui/text.js';
import type { Props } from './answer-dialogs.js';
import { type ArgumentField, correctedArguments, fieldsOf } from './correction.js';

const LONGEST_LINE = 60;
const MOST_ROWS = 10;

interface InputProps {
  readonly field: ArgumentField;
  readonly text: string;
  readonly onChange: (text: string) => void;
}

function Input({ field: { name, text: original, type, choices }, text, onChange }: InputProps): VNode {
  const onInput = (event: { currentTarget: { value: string } }): void => onChange(event.currentTarget.value);
  const id = useId();
  const typed = { id, value: text, onInput, spellcheck: false, autocomplete: 'off', autocapitalize: 'off' } as const;
  const lines = original.split('\n', MOST_ROWS).length;
  return (
    <label for={id} class={text === original ? 'field' : 'field changed'}>
      <span>
        <Text of={name} />
      </span>
      {choices ? (
        <select id={id} value={text} onInput={onInput}>
          {choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : lines > 1 || original.length > LONGEST_LINE ? (
        <textarea {...typed} rows={Math.max(3, lines)} />
      ) : (
        <input {...typed} inputMode={type === 'number' ? 'decimal' : undefined} />
      )}
    </label>
  );
}

export function CorrectDialog({ request, answer, onClose }: Props<ApproveOptions>): VNode {
  // Kept from when the dialog opened, since a request that closes meanwhile loses its schema and is redacted.
  const [{ fields, fixed }] = useState(() => fieldsOf(request));
  const [texts, setTexts] = useState(fields.map(({ text }) => text));
  const corrected = correctedArguments(fields, texts);
  const isChanged = fields.some(({ text }, index) => text !== texts[index]);
  const { unreadable } = corrected;
  const run = () => answer({ args: corrected.args });
  return (
    <Dialog
      title={deciding.correctTitle(request.tool)}
      onClose={onClose}
      submit={{ label: deciding.confirmCorrect, isDisabled: !isChanged || unreadable !== undefined, run }}
    >
      {fields.map((field, index) => (
        <Input
          key={field.name}
          field={field}
          text={texts[index] ?? ''}
          onChange={(text) => setTexts(texts.with(index, text))}
        />
      ))}
      {fixed.length > 0 && (
        <Section level="h3" title={deciding.setByGate}>
          <Fields of={Object.fromEntries(fixed)} />
        </Section>
      )}
      {unreadable && (
        <p class="unreadable" role="alert">
          <Message of={(unreadable.type === 'number' ? deciding.notNumber : deciding.notJson)(unreadable.name)} />
        </p>
      )}
      <p class="muted">{deciding.correctNote}</p>
    </Dialog>
  );
}
