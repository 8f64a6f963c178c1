// An esbuild plugin that turns `{ ...a, b }` into `{ ...null, ...a, b }`, which means the same.
// Node 20 clones an object that is spread first, and makes a new hidden class each time that a property is then added.
// That takes ten times as long as filling an empty object, and slows all code that reads the result.
import { readFileSync } from 'node:fs';
import ts from 'typescript';

function rewritten(file) {
  const source = readFileSync(file, 'utf8');
  const cuts = [0];
  const visit = (node) => {
    const members = ts.isObjectLiteralExpression(node) ? node.properties : [];
    if (members.length > 1 && ts.isSpreadAssignment(members[0])) cuts.push(members.pos);
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(file, source, ts.ScriptTarget.Latest));
  return cuts.map((cut, index) => source.slice(cut, cuts[index + 1])).join('...null,');
}

export const fastSpread = {
  name: 'fast-spread',
  setup: (plugin) => plugin.onLoad({ filter: /\.ts$/ }, ({ path }) => ({ contents: rewritten(path), loader: 'ts' })),
};
