import { expect, test } from 'vitest';
import { linksIn } from '../../src/decide/origin/links.js';

test.each(['evil.click', 'Evil.Email', 'a.evil.photography', 'evil.co.za', 'пример.рф', 'www.evil.sh', 'evil.md/a'])(
  '%s is a link',
  (link) => expect(linksIn(`See ${link}, please.`)).toEqual([link]),
);

test.each(['README.md', 'setup.sh', 'notes.txt', 'user.name', 'evil.clicked', 'v1.2'])('%s is no link', (name) => {
  expect(linksIn(`See ${name}, please.`)).toEqual([]);
});
