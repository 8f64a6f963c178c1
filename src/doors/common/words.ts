/** One word of a POSIX shell's command line. */
export const quoted = (word: string): string =>
  /^[\w@+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

/** A command line's words, unquoted. Nothing is expanded. */
export const wordsOf = (command: string): string[] =>
  (command.match(/(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\])+/g) ?? []).map((word) =>
    word.replace(/'([^']*)'|"([^"]*)"|\\(['"\\ ])/g, '$1$2$3'),
  );
