import { expect, test } from 'vitest';
import { isNeverPathName, isPathName, isTextName, mayBePathName } from '../../src/labels/arguments.js';

test.each([
  [isPathName, 'path filePath file1Path output-dir FILE_NAME directories cwd', 'profile xpath json_path direction to'],
  [mayBePathName, 'path cwd to file2 source_ref', 'url channel total'],
  [isNeverPathName, 'content query file_name_glob xpath oldString', 'path html recipient'],
  [isTextName, 'body commitMessage old_str newText html', 'query target_title message_id context subject'],
])('%o tells names apart', (answer, yes, no) => {
  expect(`${yes} ${no}`.split(' ').filter((name) => answer(name))).toEqual(yes.split(' '));
});

test('a subject is text only beside a body', () => {
  expect(isTextName('subject', (name) => name === 'body')).toBe(true);
  expect(isTextName('subject', (name) => name === 'role')).toBe(false);
});
