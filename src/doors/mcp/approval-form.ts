import type { Approval, Offer } from '../../approvals/types.js';
import { visible, visibleLines } from '../../base/visible.js';
import type { Message } from './protocol.js';

/** The approver must see the whole call, so a longer one gets no dialog. */
const MAX_MESSAGE_LENGTH = 100_000;

function titleOf({ reach, values }: Offer, tool: string): string {
  const where = values.map(visible).join(', ');
  const coverage = {
    tool: 'with any arguments',
    value: `for ${where}`,
    host: `for ${where}`,
    folder: `in ${where}`,
    source: `with ${where}`,
  };
  return `Always allow ${tool} ${coverage[reach]}`;
}

/** The elicitation that asks the user about a call, unless the call is too long to show. */
export function approvalForm({
  tool,
  source,
  effect,
  risk,
  reasons,
  args,
  preview,
  offers,
}: Approval): Message | undefined {
  const name = visible(tool);
  const server = source ? ` of ${visible(source.replace(/#\w+$/, ''))}` : '';
  const message = [
    `gatelatch: allow ${name}${server}? (${effect}, ${risk} risk)`,
    ...reasons.map(({ message }) => visible(`- ${message}`)),
    '',
    visibleLines(JSON.stringify(args, null, 2)),
    ...(preview?.diff ? ['', visibleLines(preview.diff)] : []),
    ...(preview?.affected ? ['', `It affects ${preview.affected.count} files, ${preview.affected.bytes} bytes.`] : []),
  ].join('\n');
  if (message.length > MAX_MESSAGE_LENGTH) return undefined;

  // A client may accept a form by itself, and fill in defaults. So the answer is required, and has no default.
  const allow = {
    type: 'string',
    title: 'Allow',
    enum: ['once', ...offers.map(({ reach }) => reach), 'no'],
    enumNames: ['Only this call', ...offers.map((offer) => titleOf(offer, name)), 'No, reject it'],
  };
  const requestedSchema = { type: 'object', properties: { allow }, required: ['allow'] };
  return { method: 'elicitation/create', params: { message, requestedSchema } };
}
