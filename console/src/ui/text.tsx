// Outside text reaches the page only through these components.
import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { visible, visibleLines } from '../../../src/base/visible.js';

const SPELLINGS = /((?:\\u\{\w+\})+)/;
/** Past this many pieces hidden characters are still spelt out, but not coloured. */
const MOST_PIECES = 400;
const SLICE_LENGTH = 16_000;

function marked(text: string, spell: (text: string) => string): ComponentChildren {
  const spelt = spell(text);
  if (spelt === text) return text;
  // The text's own backslashes are set aside first, so that it cannot imitate a mark.
  const parts = text.split('\\').map((part) => spell(part).split(SPELLINGS));
  if (parts.flat().length > MOST_PIECES) return spelt;
  return parts.map((pieces, index) => [
    index > 0 && '\\',
    pieces.map((piece, place) => (place % 2 === 1 ? <mark class="spelt">{piece}</mark> : piece)),
  ]);
}

/** One line. Its writing direction cannot leak into what surrounds it. */
export function Text({ of }: { of: string }): VNode {
  return <bdi>{marked(of, visible)}</bdi>;
}

export function Code({ of }: { of: string }): VNode {
  return <code>{marked(of, visible)}</code>;
}

/** A message from the gate, which puts names and values in backticks. */
export function Message({ of }: { of: string }): VNode {
  const parts = of.split('`');
  if (parts.length % 2 === 0) return <Text of={of} />;
  return <span>{parts.map((part, index) => (index % 2 === 1 ? <Code of={part} /> : marked(part, visible)))}</span>;
}

/** Cuts after a line break where there is one, and never inside a character. */
function slices(text: string): string[] {
  const pieces: string[] = [];
  for (let start = 0; start < text.length; ) {
    let piece = text.slice(start, start + SLICE_LENGTH);
    if (start + piece.length < text.length) {
      piece = piece.slice(0, piece.lastIndexOf('\n') + 1) || piece.replace(/[\ud800-\udbff]$/, '');
    }
    pieces.push(piece);
    start += piece.length;
  }
  return pieces;
}

/** Text of any length, whole. Slices after the first are laid out only as they come into view. */
export function Lines({ of }: { of: string }): VNode {
  const content = useMemo(
    () =>
      slices(of).map((slice, index) => (
        <div class={index > 0 ? 'slice' : undefined}>{marked(slice, visibleLines)}</div>
      )),
    [of],
  );
  return <div class="lines">{content}</div>;
}
