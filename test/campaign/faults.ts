// What goes wrong between AWS and our functions.
import type { CallFault, EventFault } from '../../sim/platform/faults';
import type { Call } from '../../sim/platform/journal';
import type { Dice } from './dice';
import { MINUTE, SECOND } from './watch';

const FREEZE_SECONDS = [22, 70] as const;

export class PlatformFaults {
  private readonly eventRate: number;
  private readonly callRate: number;
  /** Writes are few and matter most, so they and the calls around them are struck more often. */
  private readonly writeRate: number;
  private readonly frozenUntil = new Map<string, number>();
  private outage: { prefix: string; until: number } | undefined;

  constructor(
    private readonly dice: Dice,
    private readonly note: (line: string) => void,
  ) {
    this.eventRate = dice.pick(0, 0.1, 0.3, 0.9);
    this.callRate = dice.pick(0, 0.002, 0.01, 0.03);
    this.writeRate = dice.pick(0, 0.1, 0.3);
  }

  /** Delays of different lengths reorder events. */
  event(): EventFault | undefined {
    const { dice } = this;
    if (!dice.chance(this.eventRate)) return undefined;
    return dice.pick<EventFault>('drop', 'double', { delayMs: dice.between(1, dice.pick(10, 240)) * SECOND });
  }

  /** Every attempt at one action, or at one service's actions, fails for some minutes. */
  startOutage(now: number): void {
    const reads = ['ListTasks', 'DescribeTasks', 'DescribeServices', 'GetTaskProtection', 'DescribeContainerInstances'];
    const prefix = this.dice.pick(
      'ecs:',
      'autoscaling:',
      'ec2:',
      'dynamodb:',
      'states:',
      ...reads.map((read) => `ecs:${read}`),
    );
    const minutes = this.dice.between(1, 7);
    this.outage = { prefix, until: now + minutes * MINUTE };
    this.note(`fault: ${prefix} is down for ${minutes} minutes`);
  }

  call(call: Call): CallFault | undefined {
    const { dice, outage } = this;
    const { at, caller, service, action } = call;
    // A frozen function hears no reply, so it can neither go on nor keep its lease.
    const frozenMs = (this.frozenUntil.get(caller) ?? 0) - at;
    if (outage && at < outage.until && `${service}:${action}`.startsWith(outage.prefix)) {
      return dice.pick('throttle', 'serverError');
    }
    if (frozenMs > 0) return { pauseMs: frozenMs };
    const matters = service === 'dynamodb' ? action === 'PutItem' : !/^(Describe|List|Get)/.test(action);
    if (!dice.chance(matters ? this.writeRate : this.callRate)) return undefined;

    const kind = dice.pick(
      'throttle',
      'serverError',
      'loseReply',
      'loseReply',
      'killBefore',
      'killAfter',
      'slow',
      'freeze',
    );
    if (matters || kind === 'freeze') this.note(`fault: ${kind} at ${caller}'s ${action}`);
    if (kind === 'slow') return { pauseMs: dice.between(1, 30) * SECOND };
    if (kind !== 'freeze') return kind;
    const pauseMs = dice.between(...FREEZE_SECONDS) * SECOND;
    this.frozenUntil.set(caller, at + pauseMs);
    return { pauseMs };
  }
}
