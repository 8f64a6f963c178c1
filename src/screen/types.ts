import type { Finding, JsonSchema } from '../base/types.js';

/** A user's own injection detector. Give its findings codes that start with `injection`. One that throws is a finding. */
export type Detector = (text: string) => readonly Finding[] | Promise<readonly Finding[]>;

/** How one result is to be screened. */
export interface ScreenOptions {
  /** Untrusted results are scanned and wrapped. All are capped and redacted. */
  readonly trusted: boolean;
  /** Only the fields that this schema declares are kept. */
  readonly result?: JsonSchema;
  /** The real path of the file that the result came from, where there is one: it tells configuration from code. */
  readonly file?: string;
}

/** Screens the parts of one result. The parts share its caps, findings and nonce. */
export interface Screener {
  /** Caps, redacts and scans a text. */
  text(text: string): string;
  /** The same for any value, which is first made plain JSON and cut to the `result` schema. */
  value(value: unknown): unknown;
  /** Puts screened text in the untrusted tag; returns a trusted result's text as it is. */
  wrap(text: string): string;
}

/** What the model reads, and the screened value behind it. */
export interface Presented {
  readonly text: string;
  readonly value?: unknown;
}

/** Takes apart a result that has a structure of its own, such as MCP's content blocks, and screens each part. */
export type Presenter = (result: unknown, screener: Screener) => Presented;

export interface Screened extends Presented {
  readonly findings: readonly Finding[];
  /** Each text and value that went through the screener, as it came out, unwrapped. Origin tracking reads these. */
  readonly parts: readonly unknown[];
  /** The scanner or a detector found an injection. */
  readonly suspicious: boolean;
  /** `scan: block` withheld the result: `text` says so, and there is no `value`. */
  readonly withheld: boolean;
}

/** Screening as one policy configures it. */
export interface Screen {
  /** Never throws on any result, whatever its size or shape. */
  screen(result: unknown, options: ScreenOptions, present?: Presenter): Promise<Screened>;
  /** Scans text that is not a result, such as a tool's description. */
  scan(text: string): readonly Finding[];
  /** Text that the model is meant to follow, such as a server's instructions: redacted, or absent if the scanner objects. */
  instructions(text: string): Promise<string | undefined>;
  /** A bounded, well-formed JSON copy with secrets and personal data redacted, for the log and for notifications. */
  forLog(value: unknown): unknown;
  /** Returns a redactor for texts that may quote `args`. It also removes whatever `forLog` removes from `args`. */
  redactorFor(args: unknown): (text: string) => string;
  /** Whether a text holds a secret, as when a call is about to send one out. */
  holdsSecret(text: string): boolean;
  /** The stretches of a file's text that a model would not be shown. */
  secretsIn(text: string, file?: string): readonly { readonly start: number; readonly end: number }[];
  /** From now on, redacts those of these values that are not ordinary text, wherever they appear. */
  addSecrets(values: readonly string[]): void;
  /** Whether a text holds a marker that redaction put in a secret's place. Writing it back would lose the secret. */
  holdsMarker(text: string): boolean;
}
