import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { common } from '../i18n/common.js';
import { useAction } from '../lib/action.js';
import { explained, Problem, Unanswered } from './loaded.js';
import { Message } from './text.js';
import { toast } from './toasts.js';

interface Props {
  readonly title: string;
  readonly children?: ComponentChildren;
  readonly onClose: () => void;
  /** With none, the dialog only informs. It closes when `run` succeeds, and shows the problem when it fails. */
  readonly submit?: {
    readonly label: string;
    readonly isDangerous?: boolean;
    readonly isDisabled?: boolean;
    run(): Promise<unknown>;
  };
}

/** Open for as long as it is drawn. The browser keeps the focus inside it, and gives it back afterwards. */
export function Dialog({ title, children, onClose, submit }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const action = useAction();
  const close = (): void => dialog.current?.close();
  useLayoutEffect(() => {
    dialog.current?.showModal();
    // The browser focuses the first radio button, not the chosen one.
    document.activeElement?.closest('fieldset')?.querySelector<HTMLElement>(':checked')?.focus();
  }, []);

  /** A failure outlives the dialog, or closing it would look the same as success. */
  const tellFailure = (error: unknown): void => toast(common.failed(title, explained(error)), 'failed');

  async function send(event: Event): Promise<void> {
    event.preventDefault();
    if (!submit) return;
    const run = (): Promise<unknown> =>
      submit.run().catch((error: unknown) => {
        if (!dialog.current?.open) tellFailure(error);
        throw error;
      });
    if (await action.run(run)) close();
  }

  function closed(): void {
    if (action.error !== undefined) tellFailure(action.error);
    onClose();
  }

  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={closed}>
      <form class="stack" onSubmit={send}>
        <h2 id={titleId}>
          <Message of={title} />
        </h2>
        {children}
        <Problem error={action.error} />
        <Unanswered action={action} />
        <footer class="cluster">
          <button type="button" class="button" onClick={close}>
            {submit && !action.isBusy ? common.cancel : common.close}
          </button>
          {submit && (
            <button
              type="submit"
              class={`button ${submit.isDangerous ? 'danger' : 'primary'}`}
              disabled={action.isBusy || submit.isDisabled}
            >
              {submit.label}
            </button>
          )}
        </footer>
      </form>
    </dialog>
  );
}
