// Prints the list of policy keys from the built schema: node scripts/policy-reference.mjs > docs/reference/policy-keys.md
import { execFileSync } from 'node:child_process';

const policy = JSON.parse(execFileSync(process.execPath, ['dist/gatelatch.cjs', 'policy', 'schema']));

const formsOf = (schema) => (schema.anyOf ?? schema.oneOf)?.flatMap(formsOf) ?? [schema];
const isMap = ({ additionalProperties: values }) => Object.keys(values || {}).length > 0;

function typeOf(schema) {
  const types = formsOf(schema).flatMap((form) => {
    if (form.enum || 'const' in form) return (form.enum ?? [form.const]).map((value) => `\`${value}\``);
    if (form.type === 'array') return form.items?.type === 'string' ? 'strings' : 'list';
    return form.type === 'object' ? 'map' : (form.type ?? 'any');
  });
  return [...new Set(types)].join(', ');
}

/** `[key, schema, required]` for everything below a schema. `*` stands for a name of the user's choice. */
function keysBelow(schema, path) {
  if (schema.description?.includes('The same keys as')) return [];
  return formsOf(schema).flatMap((form) => {
    if (form.items) return keysBelow(form.items, `${path}[]`);
    if (isMap(form)) return keysBelow(form.additionalProperties, `${path}.*`);
    return Object.entries(form.properties ?? {}).flatMap(([key, child]) => [
      [`${path}.${key}`, child, form.required?.includes(key)],
      ...keysBelow(child, `${path}.${key}`),
    ]);
  });
}

function table(keys) {
  const rows = [...new Set(keys.map(([key]) => key))].map((key) => {
    const same = keys.filter(([other]) => other === key);
    const words = new Set([
      same.every(([, , required]) => required) && 'Required.',
      ...same.map(([, { description }]) => description),
    ]);
    const meaning = [...words].filter(Boolean).join(' ').replaceAll('|', '\\|');
    return meaning && `| \`${key}\` | ${typeOf({ anyOf: same.map(([, schema]) => schema) })} | ${meaning} |`;
  });
  return ['| Key | Type | Meaning |', '| --- | --- | --- |', ...rows.filter(Boolean)].join('\n');
}

const sections = Object.entries(policy.properties).map(([key, schema]) => ({
  key,
  schema,
  keys: keysBelow(schema, key),
}));
const parts = [
  '# Policy keys',
  'Every key of a [policy](policy.md), generated from the schema that validates it. `*` stands for a name of your choice, and `[]` for an item of a list.',
  table(sections.filter(({ keys }) => keys.length === 0).map(({ key, schema }) => [key, schema])),
  ...sections
    .filter(({ keys }) => keys.length > 0)
    .flatMap(({ key, schema, keys }) => [`## \`${key}\``, schema.description, table(keys)]),
];
console.log(parts.filter(Boolean).join('\n\n'));
