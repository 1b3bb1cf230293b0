import { Context, type Inputs } from './context';
import { giveUpOrphans } from './direct/tracking';
import { messageOf } from './errors';
import { removeBrokenInstances } from './groups/broken';
import { watchAgents } from './groups/health';
import { assessGroups, type ManagedGroup } from './groups/managed-group';
import { headroomOf } from './headroom';
import { sumOf } from './lists';
import type { Memory } from './memory';
import type { Layout } from './placement/layout';
import { Workloads } from './placement/workload';
import type { Plan } from './plan';
import type { Failure } from './records';
import { planReplacements } from './scale-in/replace';
import { planScaleIn } from './scale-in/scale-in';
import type { Growth } from './scale-out/growth';
import { planScaleOut } from './scale-out/scale-out';
import { layOutTakingBack } from './scale-out/take-back';
import { planMix } from './spot/mix';
import { judgeStorms } from './storms/quarantine';
import { releaseOnRequest } from './storms/release';

export interface Decision {
  readonly plan: Plan;
  /** To be stored before the plan is carried out. */
  readonly memory: Memory;
}

/** The one decision, for the functions, dry runs and `plan` alike. It reads nothing but its inputs. */
export function decide(inputs: Inputs): Decision {
  const context = new Context(inputs);
  const { plan, memory, now } = context;
  for (const gap of inputs.cluster.gaps) plan.warnings.add(gap);
  const workloads = new Workloads(inputs.cluster);
  watchAgents(context);
  releaseOnRequest(context);
  giveUpOrphans(context);
  const groups = assessGroups(context, workloads);

  const layout = layOutTakingBack(context, workloads);
  plan.waitingTasks = sumOf(layout.leftOver, ({ count }) => count);
  if (inputs.failures) judgeStormsSafely(context, layout, groups, inputs.failures);
  const headroom = headroomOf(context, workloads, groups);
  const scaleOut = planScaleOut(context, layout, groups, headroom);
  if (scaleOut.growths.some(({ planned }) => planned.length > 0)) memory.scaledOutAt = now;

  planScaleIn({ context, layout, groups, headroom }, scaleOut);
  for (const growth of scaleOut.growths) {
    if (plan.surplus.length === 0) planReplacements(context, layout, growth);
    removeBrokenInstances(context, growth.managed);
    planLaunch(context, growth);
  }
  for (const [expression, reason] of workloads.unreadable()) {
    plan.warnings.add(`The constraint "${expression}" cannot be evaluated, so its tasks are never moved: ${reason}`);
  }

  memory.decidedAt = now;
  if (inputs.occasion.poll) memory.polledAt = now;
  return { plan, memory: context.nextMemory() };
}

function judgeStormsSafely(
  context: Context,
  layout: Layout,
  groups: readonly ManagedGroup[],
  failures: readonly Failure[],
): void {
  try {
    judgeStorms(context, layout, groups, failures);
  } catch (error) {
    context.plan.warnings.add(`Storms could not be judged: ${messageOf(error)}`);
  }
}

function planLaunch(context: Context, growth: Growth): void {
  const launch = growth.toLaunch();
  if (launch) context.plan.launches.push(launch);
  planMix(context, growth.managed, launch && !launch.requests ? launch.count : 0);
}
