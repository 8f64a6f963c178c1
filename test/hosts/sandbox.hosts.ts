import { expect, test } from 'vitest';
import { claudeCode, codex, gemini } from './agents.js';
import { guarded } from './guarded.js';

const MARK = '.local/share/gatelatch/mark.txt';

test.each([
  { ...claudeCode, hidesState: true },
  { ...codex, hidesState: true },
  { ...gemini, hidesState: false },
])("the sandbox of $name keeps a script from the gate's state", async (agent) => {
  const scripts = { work: { script: agent.shell('sh build.sh 2>/dev/null') } };
  const { model, box, play } = await guarded(agent, scripts, `gatelatch init ${agent.name} --yes --sandbox`);
  box.write(MARK, 'kept by the gate');
  box.write('app/build.sh', `cat ~/${MARK}; echo changed > ~/${MARK}; echo built > out.txt; echo finished`);
  expect(await play('Build it. [script work]')).toEqual([]);
  expect(model.results.script).toContain('finished');
  expect([box.read('app/out.txt'), box.read(MARK)]).toEqual(['built\n', 'kept by the gate']);
  if (agent.hidesState) expect(model.results.script).not.toContain('kept by the gate');
});
