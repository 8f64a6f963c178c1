import type { ArgumentLabels, ToolLabels } from '../../../policy/schema/tool.js';

/** Places to read from, whose visitors' requests an outsider cannot see. Sites that anyone can publish on are left out. */
const TRUSTED_HOSTS = `localhost 127.0.0.1 [::1] 0.0.0.0
  github.com api.github.com raw.githubusercontent.com codeload.github.com docs.github.com gitlab.com docs.gitlab.com
  registry.npmjs.org www.npmjs.com docs.npmjs.com registry.yarnpkg.com jsr.io nodejs.org docs.deno.com bun.sh
  pypi.org files.pythonhosted.org docs.python.org peps.python.org packaging.python.org conda.anaconda.org docs.astral.sh
  crates.io static.crates.io index.crates.io docs.rs doc.rust-lang.org go.dev pkg.go.dev
  repo.maven.apache.org repo1.maven.org central.sonatype.com docs.gradle.org docs.oracle.com docs.spring.io kotlinlang.org
  rubygems.org docs.ruby-lang.org guides.rubyonrails.org packagist.org www.php.net laravel.com api.nuget.org www.nuget.org
  developer.mozilla.org www.typescriptlang.org react.dev nextjs.org vuejs.org angular.dev svelte.dev vite.dev vitest.dev
  tailwindcss.com docs.djangoproject.com flask.palletsprojects.com fastapi.tiangolo.com docs.pytest.org numpy.org
  pandas.pydata.org scikit-learn.org pytorch.org docs.pytorch.org en.cppreference.com man7.org git-scm.com
  www.postgresql.org sqlite.org www.sqlite.org dev.mysql.com redis.io docs.docker.com kubernetes.io developer.hashicorp.com
  learn.microsoft.com developer.apple.com developer.android.com docs.aws.amazon.com docs.cloud.google.com
  code.claude.com docs.claude.com docs.anthropic.com developers.openai.com modelcontextprotocol.io
  stackoverflow.com en.wikipedia.org www.rfc-editor.org datatracker.ietf.org www.w3.org`.split(/\s+/);

const text: ArgumentLabels = { kind: 'text' };
const url: ArgumentLabels = { kind: 'url', trusted: TRUSTED_HOSTS };
const path = (access: ArgumentLabels['access']): ArgumentLabels => ({ kind: 'path', access });

const reads = (args: ToolLabels['args'] = {}): ToolLabels => ({ effect: 'read', args: { '*': text, ...args } });
const edits = (args: ToolLabels['args']): ToolLabels => ({ ...reads(args), effect: 'write', risk: 'medium' });
const patched = { writes: path('write'), deletes: path('delete') };
const runs = (args: ToolLabels['args']): ToolLabels => ({
  risk: { read: 'low', write: 'medium' },
  args: { '*': text, command: { kind: 'shell', trusted: TRUSTED_HOSTS }, ...args },
});

const BUILT_IN: Readonly<Record<string, ToolLabels>> = {
  Bash: runs(patched),
  Monitor: runs({ 'ws.url': url }),
  // The gate cannot parse PowerShell.
  PowerShell: { effect: 'write', risk: 'high', args: { '*': text } },
  Read: reads({ file_path: path('read') }),
  Glob: reads({ path: path('read') }),
  Grep: reads({ path: path('read'), glob: path('read') }),
  view_image: reads({ path: path('read') }),
  Write: edits({ file_path: path('write') }),
  Edit: edits({ file_path: path('write') }),
  MultiEdit: edits({ file_path: path('write') }),
  NotebookEdit: edits({ notebook_path: path('write') }),
  apply_patch: edits(patched),
  WebFetch: { ...reads({ url }), external: true },
  WebSearch: { ...reads({ query: { ...text, trusted: TRUSTED_HOSTS } }), external: true },
};

/** These act only on the host's own state. What a sub-agent or a skill goes on to do comes to the hook call by call. */
const BOOKKEEPING = `Agent Task Workflow Skill SlashCommand ToolSearch LSP TodoWrite TaskCreate TaskGet TaskUpdate TaskList
  TaskOutput TaskStop BashOutput KillShell AskUserQuestion EnterPlanMode ExitPlanMode EnterWorktree ReportFindings
  StructuredOutput CronList CronDelete ScheduleWakeup PushNotification ReadNotifications RefreshMcpTools
  update_plan request_user_input tool_search spawn_agent send_input resume_agent wait_agent close_agent`;

/** A hook is told nothing of an MCP tool but its name, which is its server's word as much as an annotation is. */
const READING_NAME =
  /^mcp__.+__(?:get|list|search|read|find|fetch|describe|view|show|resolve)(?:[_A-Z-](?!(?:.*[_-])?(?:and|or)[_-]|And|Or[A-Z])|$)|^(?:List|Read)Mcp|^(?:list|read)_mcp/;

export const isFileEdit = (tool: string): boolean => tool !== 'PowerShell' && BUILT_IN[tool]?.effect === 'write';

/** The preset's labels for one of a host's tools. The policy's `tools` entries are laid over them. */
export function labelsOf(tool: string): ToolLabels {
  if (Object.hasOwn(BUILT_IN, tool)) return BUILT_IN[tool] as ToolLabels;
  if (BOOKKEEPING.split(/\s+/).includes(tool)) return reads();
  return READING_NAME.test(tool)
    ? { effect: 'read', external: true, args: { url: { trusted: TRUSTED_HOSTS } } }
    : { effect: 'write', risk: 'medium', external: true };
}
