import { expect, test } from 'vitest';
import { isLoopback } from '../../src/base/loopback.js';

test.each(['localhost', 'LocalHost', '127.0.0.1', '127.255.0.9', '::1', '[::1]'])('%s is loopback', (host) => {
  expect(isLoopback(host)).toBe(true);
});

test.each(['0.0.0.0', '::', '128.0.0.1', '127.0.0.256', '127.0.0.1.example.com', 'localhost.example.com', ''])(
  '%j is not loopback',
  (host) => expect(isLoopback(host)).toBe(false),
);
