// Imports run downward only: doors, then the gate, then the layers, then the store, then base.
const LAYERS = ['decide', 'labels', 'policy', 'kinds', 'limits', 'approvals', 'screen', 'undo', 'audit', 'tools'];
const within = (folders) => `^src/(${folders.join('|')})/`;
const never = (name, from, to) => ({ name, severity: 'error', from: { path: within(from) }, to: { path: within(to) } });

module.exports = {
  forbidden: [
    never('gate-imports-door', ['gate'], ['doors']),
    never('layer-imports-upward', LAYERS, ['doors', 'gate']),
    never('store-imports-upward', ['store'], ['doors', 'gate', ...LAYERS]),
    never('base-imports-upward', ['base'], ['doors', 'gate', ...LAYERS, 'store']),
    never('door-touches-store', ['doors'], ['store']),
    never('door-enters-pipeline', ['doors'], ['gate/steps', 'gate/call']),
    never('decision-reaches-store', ['decide', 'labels'], ['store', 'audit']),
    {
      name: 'folders-import-each-other',
      severity: 'error',
      scope: 'folder',
      from: { path: '^src/' },
      to: { circular: true },
    },
    {
      name: 'cycle',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
  ],
  options: { doNotFollow: { path: 'node_modules' }, includeOnly: '^src/', tsPreCompilationDeps: true },
};
