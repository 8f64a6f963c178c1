/** `filePath`, `file-path` and `FILE_PATH` all give `file` and `path`. */
export const wordsOf = (name: string): string[] =>
  name
    .replace(/(?<=[a-z\d])(?=[A-Z])/g, '_')
    .toLowerCase()
    .match(/[\p{L}\d]+/gu) ?? [];
