export const MAX_COMMAND_LENGTH = 4_000_000;
/** Past these a list is not spelt out, and stands for unknown values. */
export const MAX_LIST_LENGTH = 1000;
export const MAX_FOLDER_ENTRIES = 20_000;

const MAX_NESTING = 100;
const MAX_STEPS = 100_000;
const MAX_EXPANDED_LENGTH = 4 * MAX_COMMAND_LENGTH;

/** Thrown to end the walk of a command that is past a limit. The message completes "The command …". */
export class PastLimit extends Error {}

/** What is left of the work that one command may cause. Loops and nested scripts draw on the same budget. */
export class Budget {
  /** Folder entries that wildcards and searches may still look at. */
  entries = MAX_FOLDER_ENTRIES;
  #steps = MAX_STEPS;
  #characters = MAX_EXPANDED_LENGTH;
  #depth = 0;

  spend(steps: number, characters = 0): void {
    this.#steps -= steps;
    this.#characters -= characters;
    if (this.#steps < 0) throw new PastLimit(`takes more than ${MAX_STEPS} steps to follow`);
    if (this.#characters < 0) throw new PastLimit(`expands to more than ${MAX_EXPANDED_LENGTH} characters`);
  }

  nested<T>(action: () => T): T {
    if (++this.#depth > MAX_NESTING) throw new PastLimit(`nests more than ${MAX_NESTING} levels deep`);
    this.spend(1);
    const result = action();
    this.#depth--;
    return result;
  }
}
