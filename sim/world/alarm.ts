import type { Region } from './region';

/** Runs one action at the earliest time asked for, however often it is asked. */
export class Alarm {
  private dueAt = Number.POSITIVE_INFINITY;
  private cancel: (() => void) | undefined;

  constructor(
    private readonly region: Region,
    private readonly action: () => void,
  ) {}

  within(milliseconds: number): void {
    if (this.region.now + milliseconds >= this.dueAt) return;
    this.cancel?.();
    this.dueAt = this.region.now + milliseconds;
    this.cancel = this.region.after(milliseconds, () => {
      this.dueAt = Number.POSITIVE_INFINITY;
      this.action();
    });
  }
}
