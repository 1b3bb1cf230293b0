import type { Region } from './region';

/** What a Describe call says of one thing. It is built once for each change, shared by all callers, and may lag. */
export class Description<T> {
  private latest: T | undefined;
  private former: T | undefined;
  private formerUntil = 0;

  constructor(
    private readonly region: Region,
    private readonly build: () => T,
  ) {}

  outdate(): void {
    if (this.latest && this.region.now >= this.formerUntil && this.region.behaviours.staleReadMs > 0) {
      this.former = this.latest;
      this.formerUntil = this.region.now + this.region.behaviours.staleReadMs;
    }
    this.latest = undefined;
  }

  current(): T {
    this.latest ??= this.build();
    return this.latest;
  }

  read(): T {
    return this.former && this.region.now < this.formerUntil ? this.former : this.current();
  }
}
