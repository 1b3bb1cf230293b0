// The `adaptive` setting: demand that keeps jumping gets room left for its next jump. This only ever holds scale-in
// back. It launches nothing, and smooth demand or a lone burst adds nothing to the headroom.
import type { Context } from '../context';
import type { DemandHistory } from '../memory';
import type { Size } from '../model';
import { primaryOf, type Workloads } from '../placement/workload';
import { HOUR, MINUTE } from '../time';

const PERIOD_MS = 5 * MINUTE;

const PERIODS_KEPT = (6 * HOUR) / PERIOD_MS;
/** A rise is measured over this many periods, about the time that it takes to notice it and boot an instance. */
const RISE_PERIODS = 3;
/** One jump shows in `RISE_PERIODS` periods or so, so this passes over the largest jump, and sizes by the next. */
const RISES_IGNORED = 4;
const PEAKS_IGNORED = 1;

type Periods = DemandHistory['cpu'];

export function reserveFor(context: Context, workloads: Workloads, keepsHeadroom: boolean): Size {
  const { settings, memory } = context;
  if (!settings.adaptive || !keepsHeadroom) {
    memory.demand = undefined;
    return { cpu: 0, memoryMiB: 0 };
  }
  const demand = demandOf(context, workloads);
  memory.demand = extended(memory.demand, demand, context.now);
  return {
    cpu: roomFor(memory.demand.cpu, demand.cpu),
    memoryMiB: roomFor(memory.demand.memoryMiB, demand.memoryMiB),
  };
}

function demandOf(context: Context, workloads: Workloads): Size {
  const demand = { cpu: 0, memoryMiB: 0 };
  for (const service of context.cluster.services) {
    const primary = service.daemon || context.isHeld(service.name) ? undefined : primaryOf(service);
    const workload = primary && workloads.of(service, primary);
    demand.cpu += service.desired * (workload?.cpu ?? 0);
    demand.memoryMiB += service.desired * (workload?.memoryMiB ?? 0);
  }
  return demand;
}

function extended(history: DemandHistory | undefined, demand: Size, now: number): DemandHistory {
  const at = now - (now % PERIOD_MS);
  const passed = Math.max(0, Math.min(PERIODS_KEPT, history ? (at - history.at) / PERIOD_MS : 1));
  const extend = (resource: keyof Size): Periods => {
    const value = demand[resource];
    const periods = [...(history?.[resource] ?? []), ...Array<Periods[number]>(passed).fill([value, value])];
    const [lowest, highest] = periods.pop() ?? [value, value];
    return [...periods.slice(1 - PERIODS_KEPT), [Math.min(lowest, value), Math.max(highest, value)]];
  };
  return { at, cpu: extend('cpu'), memoryMiB: extend('memoryMiB') };
}

/** As much as demand has repeatedly risen within minutes, but no more than takes it to the peaks that it has reached. */
function roomFor(periods: Periods, present: number): number {
  const rises = periods.map(([, highest], index) => {
    const before = periods.slice(Math.max(0, index - RISE_PERIODS + 1), index + 1);
    return highest - Math.min(...before.map(([lowest]) => lowest));
  });
  const largestBut = (ignored: number, values: number[]) => values.sort((a, b) => b - a)[ignored] ?? 0;
  const peak = largestBut(
    PEAKS_IGNORED,
    periods.map(([, highest]) => highest),
  );
  return Math.max(0, Math.min(largestBut(RISES_IGNORED, rises), peak - present));
}
