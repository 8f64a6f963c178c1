/** The database's clock, carried forward between answers by this process's monotonic clock. */
export class Clock {
  private offset = Number.NEGATIVE_INFINITY;

  now(): number {
    return Math.floor(performance.now() + this.offset);
  }

  /** The database read `clock` between `sentAt` and now. The offset moves only as far as that proves it wrong. */
  observe(clock: number, sentAt: number): void {
    this.offset = Math.min(Math.max(this.offset, clock - performance.now()), clock + 1 - sentAt);
  }
}
