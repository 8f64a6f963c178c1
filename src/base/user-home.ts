/** A path from a settings file, with a leading `~` replaced by the user's home folder. */
export const expandHome = (path: string, home: string): string => path.replace(/^~(?=$|[\\/])/, () => home);
