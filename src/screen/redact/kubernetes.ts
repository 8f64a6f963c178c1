// Every value in the `data` or `stringData` of a Kubernetes Secret is secret, whatever its key.
import { matchAt } from '../keywords.js';
import type { LayoutRule, Span } from './span.js';
import { isPlaceholder } from './values.js';

const IS_SECRET =
  /\bkind\\?["']?: ?\\?["']?Secret(?:List)?\b|\btype\\?["']?: ?\\?["']?Opaque\b|"kubernetes_secret(?:_v1)?"/;
/** `IS_SECRET` matches within this many characters of a keyword. */
const MARK_REACH = 16;
const IS_CONFIG_MAP = /\bkind\\?["']?: ?\\?["']?ConfigMap\b/;
const RESOURCE_START = /(?=\bapiVersion\\?["']?:|^---)/m;

/** What a viewer, `grep` or a diff puts before a line. */
const LINE_START = String.raw`(?: {0,8}\d{1,7}[\t→]|(?:[\w./-]{1,200}\.ya?ml[:-])?\d{1,7}[:-]|\+|-(?=  |data|stringData))?`;
const YAML_DATA = new RegExp(String.raw`^${LINE_START}([ -]{0,80})(?:data|stringData):[ \t]*\r?$`, 'gm');
const YAML_LINE = new RegExp(String.raw`\n(${LINE_START})( *)([^\r\n]*)\r?`, 'y');
const YAML_ENTRY = /^["']?[\w.-]+["']?: +/;
const JSON_DATA = /\b(?:data|stringData)\\?["']?(?::| =) ?\{/g;
const JSON_ENTRY =
  /(?:\s|\\n|,)*\\?["']?[\w.-]+\\?["']?(?::| {1,40}=) ?(?:"((?:[^"\\\n]|\\.){0,65536})"|'([^'\n]*)'|\\"([^"\n]*)\\"|([\w+/=]+))/dy;

function* inYaml(resource: string): Generator<[start: number, value: string]> {
  for (const { 0: opening, 1: margin = '', index } of resource.matchAll(YAML_DATA)) {
    let entryIndent: number | undefined;
    let at = index + opening.length;
    for (let line = matchAt(YAML_LINE, resource, at); line; line = matchAt(YAML_LINE, resource, at)) {
      const [whole, { length: prefix } = '', { length: indent } = '', content = ''] = line;
      if (content !== '' && indent <= margin.length) break;
      if (content !== '') entryIndent ??= indent;
      // A deeper line belongs to the value above it.
      const key = indent === entryIndent ? YAML_ENTRY.exec(content)?.[0] : '';
      if (key !== undefined) {
        const value = content.slice(key.length).trimEnd();
        const quote = Number(/^(["']).*\1$/.test(value));
        yield [at + 1 + prefix + indent + key.length + quote, value.slice(quote, value.length - quote)];
      }
      at += whole.length;
    }
  }
}

function* inJson(resource: string): Generator<[start: number, value: string]> {
  for (const { 0: opening, index } of resource.matchAll(JSON_DATA)) {
    let at = index + opening.length;
    for (let entry = matchAt(JSON_ENTRY, resource, at); entry; entry = matchAt(JSON_ENTRY, resource, at)) {
      const [start, end] = entry.indices?.slice(1).find(Boolean) ?? [at, at];
      yield [start, resource.slice(start, end)];
      at += entry[0].length;
    }
  }
}

export const KUBERNETES_RULE: LayoutRule = {
  keywords: ['secret', 'opaque'],
  findAll(text, hits) {
    if (!hits.some((hit) => IS_SECRET.test(text.slice(Math.max(0, hit - MARK_REACH), hit + MARK_REACH)))) return [];
    const spans: Span[] = [];
    let offset = 0;
    for (const resource of text.split(RESOURCE_START)) {
      // The items of a list of Secrets have no kind of their own.
      const holdsSecrets = IS_SECRET.test(resource) || !IS_CONFIG_MAP.test(resource);
      for (const [start, value] of holdsSecrets ? [...inYaml(resource), ...inJson(resource)] : []) {
        if (!isPlaceholder(value))
          spans.push({ start: offset + start, end: offset + start + value.length, kind: 'secret' });
      }
      offset += resource.length;
    }
    return spans;
  },
};
