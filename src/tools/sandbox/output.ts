import { cutMarker } from '../../screen/markers.js';

const LINE_END = 0x0a;

/** Keeps the start and the end of a stream, where a command says what it does and how it went. */
export class Output {
  readonly #half: number;
  readonly #head: Buffer[] = [];
  #tail: Buffer[] = [];
  #tailBytes = 0;
  #total = 0;

  constructor(private readonly maxBytes: number) {
    this.#half = Math.ceil(maxBytes / 2);
  }

  add(chunk: Buffer): void {
    if (this.#total < this.maxBytes) this.#head.push(chunk);
    this.#total += chunk.length;
    this.#tail.push(chunk);
    this.#tailBytes += chunk.length;
    if (this.#tailBytes <= this.maxBytes) return;
    this.#tail = [Buffer.concat(this.#tail).subarray(-this.#half)];
    this.#tailBytes = this.#half;
  }

  text(): string {
    const start = Buffer.concat(this.#head);
    if (this.#total <= this.maxBytes) return start.toString();
    // Cuts fall between lines where there are any: half of a secret would no longer be recognised as one.
    const head = start.subarray(0, start.lastIndexOf(LINE_END, this.#half - 1) + 1 || this.#half);
    const end = Buffer.concat(this.#tail).subarray(-this.#half);
    const tail = end.subarray(end.indexOf(LINE_END) + 1);
    return `${head}${cutMarker(`${this.#total - head.length - tail.length}-more-bytes`)}\n${tail}`;
  }
}
