/** Stands between two texts, so that no phrase runs from one into the next. */
export const GAP = -1;

/** Finds runs of hashed tokens in everything added so far. Each token carries the label of its note. */
export class Phrases<Label> {
  readonly #tokens: number[] = [];
  readonly #labels: Label[] = [];
  readonly #positions = new Map<number, number[]>();

  add(tokens: Iterable<number>, label: Label): void {
    for (const token of tokens) {
      const positions = this.#positions.get(token);
      if (positions) positions.push(this.#tokens.length);
      else this.#positions.set(token, [this.#tokens.length]);
      this.#tokens.push(token);
      this.#labels.push(label);
    }
  }

  /** Whether the phrase occurs in a note that `accepts` takes. Only the places of its rarest token are tried. */
  has(phrase: readonly number[], accepts: (label: Label) => boolean = () => true): boolean {
    let rarest: readonly number[] | undefined;
    let offset = 0;
    for (const [index, token] of phrase.entries()) {
      const positions = this.#positions.get(token);
      if (!positions) return false;
      if (rarest && rarest.length <= positions.length) continue;
      rarest = positions;
      offset = index;
    }
    return (rarest ?? []).some(
      (position) =>
        phrase.every((token, index) => this.#tokens[position - offset + index] === token) &&
        accepts(this.#labels[position] as Label),
    );
  }
}
