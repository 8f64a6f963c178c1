import { tmpdir } from 'node:os';
import { DEFAULT_PORT } from '../base/loopback.js';
import { DAY_SECONDS } from '../base/time.js';
import type { PolicyDocument } from './schema/index.js';

/** Hosts that a coding agent may fetch from: none lets an outsider see the requests that it gets. */
export const TRUSTED_HOSTS = `localhost *.localhost 127.0.0.1 [::1] 0.0.0.0
  github.com api.github.com raw.githubusercontent.com codeload.github.com docs.github.com gitlab.com docs.gitlab.com
  registry.npmjs.org www.npmjs.com docs.npmjs.com registry.yarnpkg.com jsr.io nodejs.org docs.deno.com bun.sh
  pypi.org files.pythonhosted.org docs.python.org peps.python.org packaging.python.org conda.anaconda.org docs.astral.sh
  crates.io static.crates.io index.crates.io docs.rs doc.rust-lang.org go.dev pkg.go.dev
  repo.maven.apache.org repo1.maven.org central.sonatype.com docs.gradle.org docs.oracle.com docs.spring.io kotlinlang.org
  rubygems.org docs.ruby-lang.org guides.rubyonrails.org packagist.org www.php.net laravel.com api.nuget.org www.nuget.org
  hex.pm hexdocs.pm pub.dev dart.dev docs.flutter.dev api.rubyonrails.org symfony.com getcomposer.org docs.sqlalchemy.org
  developer.mozilla.org www.typescriptlang.org react.dev nextjs.org vuejs.org angular.dev svelte.dev vite.dev vitest.dev
  tailwindcss.com docs.djangoproject.com flask.palletsprojects.com fastapi.tiangolo.com docs.pytest.org numpy.org
  pandas.pydata.org scikit-learn.org pytorch.org docs.pytorch.org en.cppreference.com man7.org git-scm.com
  www.postgresql.org sqlite.org www.sqlite.org dev.mysql.com redis.io docs.docker.com kubernetes.io developer.hashicorp.com
  learn.microsoft.com developer.apple.com developer.android.com docs.aws.amazon.com docs.cloud.google.com
  code.claude.com docs.claude.com docs.anthropic.com developers.openai.com modelcontextprotocol.io
  stackoverflow.com en.wikipedia.org www.rfc-editor.org datatracker.ietf.org www.w3.org`.split(/\s+/);

/** The defaults for a coding agent. The user's policy is laid over them. */
export function codingPreset(workspace: readonly string[], readOnly: string[]): PolicyDocument {
  return {
    workspace: [...workspace, tmpdir(), '/tmp'],
    paths: {
      readOutside: 'allow',
      readSystem: 'allow',
      writeOutside: 'ask',
      writeSystem: 'ask',
      writeConfig: 'allow',
      createEnv: 'ask',
      worktrees: true,
      readOnly: { add: readOnly },
    },
    urls: { allowLoopback: true, privateNetwork: 'ask', denyHosts: [`localhost:${DEFAULT_PORT}`] },
    shell: {
      unknownReads: 'allow',
      wildcardWrites: 'allow',
      listedFiles: 'allow',
      cleanUp: 'allow',
      namedDeletions: 'allow',
      loadEnv: 'allow',
    },
    sql: { drop: 'ask' },
    limits: {
      turn: { calls: 10_000, seconds: DAY_SECONDS },
      run: { seconds: 30 * DAY_SECONDS },
      rate: { perTool: 1200, total: 2400 },
      loop: 20,
    },
  };
}
