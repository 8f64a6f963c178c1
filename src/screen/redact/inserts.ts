// Finds the values that an SQL `INSERT` puts in a column with a secret's name, as in a dump or a log of queries.
import { matchAt } from '../keywords.js';
import { secrecyOf } from './names.js';
import type { LayoutRule, Span } from './span.js';
import { isSecretValue, kindOf } from './values.js';

const HEAD = /insert into [^\s(]{1,128} ?\(([^()]{1,2000})\)\s{0,16}values\s{0,16}\(/iy;
/** A value, and what follows it: a comma, the start of the next row, or the end. */
const VALUE =
  /\s{0,16}(?:[EN]?'((?:[^'\\]|''|\\.){0,16384})'|[\w.$?:+-]{1,64}(?:\([^()]{0,200}\))?)\s{0,16}(,|\),\s{0,16}\(|\))/dy;

export const INSERT_RULE: LayoutRule = {
  keywords: ['insert into '],
  findAll(text, hits) {
    const spans: Span[] = [];
    let at = 0;
    for (const hit of hits) {
      const head = hit >= at && matchAt(HEAD, text, hit);
      if (!head) continue;
      const columns = (head[1] ?? '').split(',').map((name) => secrecyOf(name.replace(/[\s"`[\]\\]/g, '')));
      if (!columns.some(Boolean)) continue;
      at = hit + head[0].length;
      let column = 0;
      for (let value = matchAt(VALUE, text, at); value; value = matchAt(VALUE, text, at)) {
        const [secrecy, place] = [columns[column], value.indices?.[1]];
        if (secrecy && place && isSecretValue(secrecy, text.slice(...place)))
          spans.push({ start: place[0], end: place[1], kind: kindOf(secrecy) });
        at += value[0].length;
        if (value[2] === ')') break;
        column = value[2] === ',' ? column + 1 : 0;
      }
    }
    return spans;
  },
};
