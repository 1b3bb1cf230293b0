import type { VirtualClock } from '../clock';

/** Where code runs. Between invocations Lambda freezes it, and whatever it left unfinished goes on at the next. */
export class Process {
  private state: 'running' | 'frozen' | 'dead' = 'running';
  private overdue: (() => void)[] = [];
  onKilled: (() => void) | undefined;

  constructor(
    private readonly clock: VirtualClock,
    readonly name: string,
    /** Undefined for an administrator. */
    readonly role: string | undefined,
  ) {}

  get dead(): boolean {
    return this.state === 'dead';
  }

  /** Hands something to the code: now, once it thaws, or never. */
  wake(action: () => void): void {
    if (this.state === 'running') action();
    else if (this.state === 'frozen') this.overdue.push(action);
  }

  after(milliseconds: number, action: () => void): void {
    this.clock.after(milliseconds, () => this.wake(action));
  }

  freeze(): void {
    this.state = 'frozen';
  }

  thaw(): void {
    this.state = 'running';
    for (const action of this.overdue.splice(0)) action();
  }

  kill(): void {
    this.state = 'dead';
    this.onKilled?.();
  }
}
