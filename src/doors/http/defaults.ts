export const DEFAULT_PORT = 7437;
