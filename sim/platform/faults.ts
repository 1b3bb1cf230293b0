import type { BusEvent } from '../cloud';
import type { Call } from './journal';

export type EventFault = 'drop' | 'double' | { readonly delayMs: number };

export type CallFault =
  | 'throttle'
  | 'serverError'
  /** The call takes effect, and the connection breaks before the reply. */
  | 'loseReply'
  /** The handler dies, before or after the call takes effect. */
  | 'killBefore'
  | 'killAfter'
  /** The call takes effect, and its reply reaches the handler this much later. */
  | { readonly pauseMs: number };

/** May be set and cleared at any time. Undefined means that nothing goes wrong. */
export interface Faults {
  /** Asked for each target that an event is due to, scheduled events (source `aws.events`) included. */
  event?: (event: BusEvent, functionName: string) => EventFault | undefined;
  /** Asked for each attempt at a call, the SDK's retries included. */
  call?: (call: Call) => CallFault | undefined;
}
