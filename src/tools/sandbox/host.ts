// What of the host a command sees. Anything that is not named here does not exist in the sandbox.
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { within } from '../../kinds/path/patterns.js';

const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/nix/store', '/gnu/store'];

/** Where applications keep their settings and data below `/usr`. */
export const PRIVATE_IN_SYSTEM = ['/usr/src/app', '/usr/app', '/usr/local/etc', '/usr/local/var'];

const PUBLIC_IN_ETC =
  /^(alternatives|ld\.so\..*|ld-musl.*|passwd|group|nsswitch\.conf|hosts|localtime|timezone|os-release|debian_version|protocols|services|mime\.types|magic|locale\.alias|terminfo|fonts|crypto-policies|ca-certificates|java.*|python[\d.]*|perl|php|R|mono)$/;
const PUBLIC_BELOW_ETC = ['ssl/certs', 'ssl/openssl.cnf', 'pki/ca-trust', 'pki/tls/certs', 'maven/m2.conf'];

/** Version managers, whose programs reach all over their own folder. */
const MANAGER =
  /^.*?\/(\.(nvm|pyenv|rbenv|nodenv|goenv|jenv|asdf|volta|fnm|sdkman|rvm|linuxbrew)|\.local\/share\/(mise|fnm|pnpm))(?=\/|$)/;

/** What an installation keeps beside its `bin`. */
const BESIDE_BIN = ['lib', 'lib64', 'libexec', 'include', 'share', 'pyvenv.cfg', 'conda-meta'];
/** Go's own sources and compilers. */
const BESIDE_GO = ['src', 'pkg', 'go.env', 'VERSION'];

/** Interpreters and downloaded packages, but not the settings next to them, which hold registry tokens. */
const TOOLS_IN_HOME = `.local/lib .local/share/uv/python .local/share/uv/tools .local/share/pipx .local/pipx
  .config/mise/config.toml .tool-versions .rustup .cargo/registry go/pkg/mod .m2/repository .cache/node/corepack
  .cache/ms-playwright`.split(/\s+/);

const PASSED_VARIABLES =
  /^(LANG|LANGUAGE|LC_[A-Z]+|TZ|USER|LOGNAME|JAVA_HOME|GOROOT|VIRTUAL_ENV|CONDA_PREFIX|(PY|RB|NOD)ENV_(ROOT|VERSION)|NVM_DIR|VOLTA_HOME|ASDF_(DATA_)?DIR|RUSTUP_(HOME|TOOLCHAIN))$/;

/** The few variables of this process that say where tools are and which language is spoken. */
export function harmlessVariables(): Record<string, string> {
  const passed = Object.entries(process.env).filter(([name]) => PASSED_VARIABLES.test(name));
  return Object.fromEntries(passed) as Record<string, string>;
}

export const realPaths = (paths: readonly string[]): string[] => [
  ...new Set(paths.filter((path) => existsSync(path)).map((path) => realpathSync.native(path))),
];

/** The real folders on this process's `PATH`, and that of its own Node. */
export function programFolders(): string[] {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute);
  return realPaths([...folders, dirname(process.execPath)]);
}

export function systemPaths(): string[] {
  const inEtc = [...readdirSync('/etc').filter((name) => PUBLIC_IN_ETC.test(name)), ...PUBLIC_BELOW_ETC];
  return [...SYSTEM, ...inEtc.map((name) => `/etc/${name}`)].filter((path) => existsSync(path));
}

export const inSystem = (real: string): boolean => SYSTEM.some((folder) => within(folder, real));

function installation(folder: string, userHome: string): string[] {
  const manager = MANAGER.exec(folder)?.[0];
  if (manager) return [manager];
  const prefix = dirname(folder);
  // `~/bin` and `~/.local/bin` stand among the user's own files.
  if (basename(folder) !== 'bin' || within(prefix, userHome) || basename(prefix) === '.local') return [folder];
  const beside = existsSync(join(folder, 'gofmt')) ? [...BESIDE_BIN, ...BESIDE_GO] : BESIDE_BIN;
  return [folder, ...beside.map((name) => join(prefix, name))];
}

/** What the programs in `folders` need in order to run. Never the home folder itself, or one above it. */
export function toolchainPaths(folders: readonly string[], userHome: string): string[] {
  const rustup = process.env.RUSTUP_HOME ? [process.env.RUSTUP_HOME] : [];
  const installed = folders.flatMap((folder) => installation(folder, userHome));
  const paths = realPaths([...installed, ...rustup, ...TOOLS_IN_HOME.map((path) => join(userHome, path))]);
  return paths.filter((path) => !within(path, userHome) && !inSystem(path));
}
