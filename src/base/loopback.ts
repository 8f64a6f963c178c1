/** Where `gatelatch serve` listens unless it is told otherwise. */
export const DEFAULT_PORT = 7437;
export const DEFAULT_URL = `http://127.0.0.1:${DEFAULT_PORT}`;

const LOOPBACK = /^(?:localhost|127(?:\.(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)){3}|::1|\[::1\])$/i;

/**
 * Whether a host name or address, without a port, is certainly loopback. `0.0.0.0` and `::` are not: a server that
 * listens there is open to the network.
 */
export const isLoopback = (host: string): boolean => LOOPBACK.test(host);
