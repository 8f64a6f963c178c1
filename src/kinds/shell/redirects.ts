import type { HereDoc, Redirection } from 'unbash';
import { type Arg, COMPUTED } from './arg.js';
import { useFile } from './files.js';
import type { Shell } from './types.js';
import { expandText, expandWord } from './words.js';

/** Checks the files that a command is redirected to and from, and gives what it then has as its input. */
export function redirect(redirects: readonly Redirection[], piped: Arg | undefined, shell: Shell): Arg | undefined {
  let input = piped;
  for (const redirection of redirects) {
    const fed = follow(redirection, shell);
    const { descriptor } = redirection;
    if (fed && (!descriptor || (descriptor.type === 'FileDescriptor' && descriptor.value === 0))) input = fed;
  }
  return input;
}

function follow(redirection: Redirection, shell: Shell): Arg | undefined {
  if (redirection.type === 'HereDoc') return hereDocument(redirection, shell);
  const { operator, target } = redirection;
  if (!target) return undefined;
  if (operator === '<<<') return expandText(target, shell);
  const files = expandWord(target, shell);
  const reads = operator === '<' || operator === '<&';
  for (const file of files) {
    const isDescriptor = (operator === '>&' || operator === '<&') && /^\d*-?$/.test(file.text);
    if (!isDescriptor) useFile(file, reads ? 'read' : operator.endsWith('>>') ? 'append' : 'write', shell);
  }
  if (operator === '<&' || operator === '<>') return COMPUTED;
  return reads ? { ...COMPUTED, contentOf: files[0] } : undefined;
}

function hereDocument({ body, delimiter }: HereDoc, shell: Shell): Arg {
  shell.budget.spend(1, body.text.length);
  if (delimiter?.quoted) return { text: body.text };
  if (/[$`]/.test(body.text) && body.parts) return expandText({ text: '', value: '', parts: body.parts }, shell);
  return { text: body.text.replace(/\\([$`\\])|\\\n/g, '$1') };
}
