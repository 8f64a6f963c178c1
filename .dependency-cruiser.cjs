// Imports run downward only: doors, then the gate, then the layers, then the store, then base.
const DOORS = ['mcp', 'server', 'hooks', 'adapters', 'cli'];
const LAYERS = ['policy', 'decide', 'kinds', 'limits', 'approvals', 'screen', 'audit', 'tools', 'pins'];
const within = (folders) => `^src/(${folders.join('|')})/`;
const never = (name, from, to) => ({ name, severity: 'error', from: { path: within(from) }, to: { path: within(to) } });

module.exports = {
  forbidden: [
    never('gate-imports-door', ['gate'], DOORS),
    never('layer-imports-upward', LAYERS, [...DOORS, 'gate']),
    never('store-imports-upward', ['store'], [...DOORS, 'gate', ...LAYERS]),
    never('base-imports-upward', ['base'], [...DOORS, 'gate', ...LAYERS, 'store']),
    never('decision-reaches-store', ['decide'], ['store', 'audit']),
    {
      name: 'cycle',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
  ],
  options: { doNotFollow: { path: 'node_modules' }, includeOnly: '^src/', tsPreCompilationDeps: true },
};
