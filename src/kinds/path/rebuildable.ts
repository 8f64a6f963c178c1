import { join } from 'node:path';
import { entryAt } from './locate.js';

const anyOf = (names: string): RegExp => new RegExp(`^(?:${names.trim().split(/\s+/).join('|')})$`, 'i');

/** Names that tools give to their output, their caches and the dependencies that they fetch. */
const GENERATED = anyOf(String.raw`
  node_modules bower_components jspm_packages site-packages __pypackages__ \.?venv Pods Carthage DerivedData elm-stuff
  dist dist-[\w-]+ [._]?build build-(debug|release) cmake-build-[\w-]+ CMakeFiles CMakeCache\.txt target zig-out bazel-\w+
  _site storybook-static \.?coverage \.coverage\..+ coverage\.(xml|out|json) lcov\.info htmlcov test-?results [\w-]+-report
  \.[\w.-]*cache __pycache__ zig-cache .+\.(egg-info|dist-info|dSYM) \.eggs \.ipynb_checkpoints \.DS_Store Thumbs\.db
  \.(next|nuxt|output|svelte-kit|astro|angular|vite|turbo|nx|swc|expo|docusaurus|nyc_output|pnpm-store|serverless|aws-sam)
  \.(tox|nox|hypothesis|gradle|kotlin|cxx|dart_tool|stack-work|elixir_ls|bloop|metals|terraform)
  .+\.(py([co]|\[cod?\])|o|class|tsbuildinfo)`);

/** Names that people also give to their own files. */
const OFTEN_GENERATED = anyOf(String.raw`
  out bin obj vendor deps env gen generated _?_generated__ \.?te?mp cache logs? .+\.(log|tmp|prof|map|so|a|exe)`);

/** A cache (bford.info/cachedir), a Python environment and a CMake build each mark their folder. */
const MARKERS = ['CACHEDIR.TAG', 'pyvenv.cfg', 'CMakeCache.txt'];

/**
 * Whether a file or folder is build output, a cache or a fetched dependency, going by its name or its marker.
 * `if-ignored` holds only where git ignores it. Nothing that git tracks can be rebuilt: the caller checks both.
 */
export function rebuildable(folder: string, name: string): 'yes' | 'if-ignored' | 'no' {
  const byName = rebuildableName(name);
  return byName !== 'yes' && MARKERS.some((marker) => entryAt(join(folder, name, marker))) ? 'yes' : byName;
}

/** As `rebuildable`, without a look at the disk. */
export const rebuildableName = (name: string): ReturnType<typeof rebuildable> =>
  GENERATED.test(name) ? 'yes' : OFTEN_GENERATED.test(name) ? 'if-ignored' : 'no';
