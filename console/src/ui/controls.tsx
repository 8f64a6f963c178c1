import type { ComponentChildren, InputHTMLAttributes, VNode } from 'preact';
import { useId } from 'preact/hooks';
import { common } from '../i18n/common.js';
import { useAction } from '../lib/action.js';
import { explained } from './loaded.js';
import { toast } from './toasts.js';

interface SegmentsProps<T> {
  readonly label: string;
  readonly isLabelHidden?: boolean;
  readonly options: readonly (readonly [value: T, name: string])[];
  readonly value: T;
  readonly onChange: (value: T) => void;
}

/** Radio buttons, drawn as one switch. */
export function Segments<T extends string>({
  label,
  isLabelHidden,
  options,
  value,
  onChange,
}: SegmentsProps<T>): VNode {
  const group = useId();
  return (
    <fieldset class="segments">
      <legend class={isLabelHidden ? 'unseen' : undefined}>{label}</legend>
      <div>
        {options.map(([option, name]) => (
          <label key={option}>
            <input type="radio" name={group} checked={option === value} onChange={() => onChange(option)} />
            {name}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

type FieldProps = Pick<InputHTMLAttributes, 'required' | 'min' | 'placeholder'> & {
  readonly label: string;
  readonly type?: 'number' | 'datetime-local';
  readonly value: string;
  readonly onChange: (value: string) => void;
  readonly suggestions?: readonly string[];
};

export function Field({ label, onChange, suggestions, type, ...input }: FieldProps): VNode {
  const listId = useId();
  return (
    <label class="field">
      <span>{label}</span>
      <input
        {...input}
        type={(type ?? 'text') as 'text'}
        list={suggestions && listId}
        autocomplete="off"
        autocapitalize="off"
        onInput={(event) => onChange(event.currentTarget.value)}
      />
      {suggestions && (
        <datalist id={listId}>
          {suggestions.map((suggestion) => (
            <option key={suggestion} value={suggestion} />
          ))}
        </datalist>
      )}
    </label>
  );
}

interface ChoiceProps {
  /** Choices of one group are radio buttons. With none, it is a check box. */
  readonly group?: string;
  readonly checked: boolean;
  readonly onChange: (checked: boolean) => void;
  readonly children: ComponentChildren;
}

export function Choice({ group, checked, onChange, children }: ChoiceProps): VNode {
  return (
    <label class="choice">
      <input
        type={(group ? 'radio' : 'checkbox') as 'radio'}
        name={group}
        checked={checked}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      <span>{children}</span>
    </label>
  );
}

interface ActionProps {
  readonly look?: string;
  readonly isDisabled?: boolean;
  /** Resolves to what the person is told. */
  readonly run: () => Promise<string>;
  readonly children: ComponentChildren;
}

/** A change that needs no dialog. The second click of a double click may fall on another row's button, and is ignored. */
export function ActionButton({ look = '', isDisabled, run, children }: ActionProps): VNode {
  const action = useAction();
  const tell = (): Promise<void> => run().then(toast, (error: unknown) => toast(explained(error), 'failed'));
  return (
    <button
      type="button"
      class={`button ${look}`}
      disabled={action.isBusy || isDisabled}
      onClick={({ detail }) => detail <= 1 && action.run(tell)}
    >
      {action.isSlow ? common.waiting : children}
    </button>
  );
}
