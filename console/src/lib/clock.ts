import { Shared, useShared } from './shared.js';

let skew = 0;
const now = new Shared(Date.now());
const tick = (): void => now.set(Date.now() + skew);
setInterval(tick, 1000);

/** Time left is counted by the server's clock, which this device's may differ from. */
export function setClock(serverNow: number): void {
  skew = serverNow - Date.now();
  tick();
}

export const serverTime = (): number => Date.now() + skew;

/** The server's time. The component is drawn again each second. */
export function useNow(): number {
  useShared(now);
  return serverTime();
}
