/** macOS shows each folder of the data volume at the root as well, and resolving links does not unify the two. */
const DATA_VOLUME = /^\/system\/volumes\/data(?=\/)/;
const DRIVE_MOUNT = /^\/(?:cygdrive\/)?([a-z])(?:\/|$)/i;

/** A Windows path with forward slashes and a drive letter, also from Git Bash's `/c/Users` and from `\\?\C:\Users`. */
export const windowsPath = (path: string): string =>
  path
    .replaceAll('\\', '/')
    .replace(/^\/\/[?.]\/(?=[a-z]:)/i, '')
    .replace(DRIVE_MOUNT, (_, drive: string) => `${drive.toUpperCase()}:/`);

/** One text for all the spellings that the platform's disks take for the same name. It is compared, never opened. */
export function foldedPath(path: string, platform: NodeJS.Platform): string {
  // APFS folds case in full, so that `ſ` is `s` and `ﬁ` is `fi`.
  if (platform === 'darwin')
    return path.toLowerCase().toUpperCase().toLowerCase().normalize('NFC').replace(DATA_VOLUME, '');
  if (platform !== 'win32') return path.toLowerCase();
  // Windows drops the dots and spaces that end a name, and `name:stream` opens a part of the file `name`.
  return windowsPath(path)
    .toLowerCase()
    .split('/')
    .map((name) => (/^([a-z]:|\.\.?)$/.test(name) ? name : name.replace(/:.*/s, '').replace(/(?<![. ])[. ]+$/, '')))
    .join('/');
}
