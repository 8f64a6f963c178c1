import { type Document, isMap, isSeq, parseDocument } from 'yaml';
import { distinct, listOf } from '../../../base/lists.js';
import { visible } from '../../../base/visible.js';
import { traitsOf } from '../../../kinds/registry.js';
import { propose } from '../../../labels/propose.js';
import { servesFiles } from '../../../labels/tool.js';
import { qualifiedName } from '../../mcp/names.js';
import type { Surveyed } from './survey.js';

export const SCHEMA_FILE = 'gatelatch.schema.json';

const PREAMBLE = ` yaml-language-server: $schema=${SCHEMA_FILE}

 A read runs at once. A tool of \`risk: medium\` runs unasked, unless text from outside may have chosen its target.
 Anything else waits for you: in the client's dialog, or in \`gatelatch approvals\`.
 The labels are proposals, from what each server says of itself, so read them once. To change a tool, set:
   risk: high       it always asks
   risk: critical   it never runs
 Restart the client after an edit. \`gatelatch policy suggest\` proposes labels from your answers.`;

const SECTIONS = {
  workspace: " Arguments of `kind: path`, and the client's roots, are confined to these folders.",
  urls: ' Arguments of `kind: url` may name public hosts only. Add `allowLoopback: true` to reach your own machine too.',
  tools: ' Each is named SERVER__TOOL. A tool that is not here goes by what its server says.',
};

function section(document: Document, key: keyof typeof SECTIONS, empty: object): void {
  if (document.has(key)) return;
  const heading = document.createNode(key);
  heading.commentBefore = SECTIONS[key];
  heading.spaceBefore = isMap(document.contents) && document.contents.items.length > 0;
  document.set(heading, document.createNode(empty));
}

/** A policy with labels for these servers' tools. Whatever the text already has stays as it is. */
export function policyText(existing: string, servers: readonly Surveyed[]): string {
  const document: Document = parseDocument(existing);
  if (!isMap(document.contents)) document.contents = document.createNode({});
  if (existing.trim() === '') document.commentBefore = PREAMBLE;

  // A file server with no fixed folder follows the client's roots, which a workspace would cut off.
  const isFixed = servers.every(({ tools = [], folders }) => folders.length > 0 || !servesFiles(tools));
  const folders = isFixed ? servers.flatMap((server) => server.folders) : [];
  if (folders.length > 0) {
    section(document, 'workspace', []);
    const known = document.get('workspace');
    const all = distinct([...listOf(document.toJS().workspace), ...folders]);
    if (!isSeq(known) || known.items.length < all.length) document.set('workspace', document.createNode(all));
  }

  const rows = servers.flatMap(({ entry: { name }, tools = [], definitions = {} }) =>
    tools
      .map((tool) => {
        const { args, ...definition } = definitions[tool.name] ?? {};
        const proposed = propose(name, tool, document.has('workspace') ? { ...definition, args } : definition);
        return { server: name, key: qualifiedName(name, tool.name), ...proposed };
      })
      .filter(({ key }) => !document.hasIn(['tools', key])),
  );
  if (rows.some(({ labels }) => Object.values(labels.args ?? {}).some(({ kind }) => traitsOf(kind)?.isExternal)))
    section(document, 'urls', {});
  section(document, 'tools', {});
  if (!isMap(document.get('tools'))) document.set('tools', document.createNode({}));
  for (const [index, { server, key, labels, note }] of rows.entries()) {
    const [name, value] = [document.createNode(key), document.createNode(labels, { flow: true })];
    if (server !== rows[index - 1]?.server) name.commentBefore = ` ${visible(server)}`;
    if (note) value.comment = ` ${note}`;
    document.addIn(['tools'], document.createPair(name, value));
  }
  return document.toString({ lineWidth: 0 });
}
