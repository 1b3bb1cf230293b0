import type * as AS from '@aws-sdk/client-auto-scaling';
import { globalTimeoutMs, type LifecycleAction } from '../groups/hooks';
import { SECOND } from '../names';
import type { Region } from '../region';
import { GROUP_READ, groupOf, groupWrite, invalid } from './autoscaling-common';
import { type Definitions, define, refuse } from './operation';

const MAX_HOOKS = 50;

function resultOf(result: string | undefined): string {
  return result === 'CONTINUE' || result === 'ABANDON'
    ? result
    : invalid(`The result must be CONTINUE or ABANDON, not ${result}.`);
}

export function hookCalls(region: Region): Definitions {
  const write = groupWrite(region);
  const actionOf = (input: AS.RecordLifecycleActionHeartbeatType): LifecycleAction => {
    const { LifecycleActionToken: token, InstanceId: id } = input;
    const action = groupOf(region, input.AutoScalingGroupName).lifecycle.find(input.LifecycleHookName, token ?? id);
    return action ?? invalid(`No active Lifecycle Action found with ${token ? `token ${token}` : `instance ID ${id}`}`);
  };
  return {
    PutLifecycleHook: define<AS.PutLifecycleHookType, object>({
      ...write,
      handle(input) {
        const { hooks } = groupOf(region, input.AutoScalingGroupName).lifecycle;
        const name = input.LifecycleHookName ?? '';
        if (!/^[\w/-]{1,255}$/.test(name)) invalid(`"${name}" is not a valid lifecycle hook name.`);
        const former = hooks.get(name);
        if (!former && hooks.size >= MAX_HOOKS)
          refuse('LimitExceededFault', `A group can have ${MAX_HOOKS} lifecycle hooks.`);
        const heartbeatSeconds = input.HeartbeatTimeout ?? former?.heartbeatSeconds ?? 3600;
        if (heartbeatSeconds < 30 || heartbeatSeconds > 7200) invalid('HeartbeatTimeout must be between 30 and 7200.');
        hooks.set(name, {
          name,
          heartbeatSeconds,
          transition:
            input.LifecycleTransition ?? former?.transition ?? invalid('A new hook needs a LifecycleTransition.'),
          defaultResult: resultOf(input.DefaultResult ?? former?.defaultResult ?? 'ABANDON'),
          metadata: input.NotificationMetadata ?? former?.metadata,
        });
        return {};
      },
    }),

    DescribeLifecycleHooks: define<AS.DescribeLifecycleHooksType, AS.DescribeLifecycleHooksAnswer>({
      limit: GROUP_READ,
      handle: ({ AutoScalingGroupName, LifecycleHookNames: names = [] }) => ({
        LifecycleHooks: [...groupOf(region, AutoScalingGroupName).lifecycle.hooks.values()]
          .filter((hook) => names.length === 0 || names.includes(hook.name))
          .map((hook) => ({
            AutoScalingGroupName,
            LifecycleHookName: hook.name,
            LifecycleTransition: hook.transition,
            HeartbeatTimeout: hook.heartbeatSeconds,
            GlobalTimeout: globalTimeoutMs(hook) / SECOND,
            DefaultResult: hook.defaultResult,
            NotificationMetadata: hook.metadata,
          })),
      }),
    }),

    DeleteLifecycleHook: define<AS.DeleteLifecycleHookType, object>({
      ...write,
      handle({ AutoScalingGroupName: group, LifecycleHookName: name = '' }) {
        if (!groupOf(region, group).lifecycle.delete(name))
          invalid(`No Lifecycle Hook found with name '${name}' for group '${group}'`);
        return {};
      },
    }),

    RecordLifecycleActionHeartbeat: define<AS.RecordLifecycleActionHeartbeatType, object>({
      ...write,
      handle(input) {
        actionOf(input).heartbeat();
        return {};
      },
    }),

    CompleteLifecycleAction: define<AS.CompleteLifecycleActionType, object>({
      ...write,
      handle(input) {
        actionOf(input).complete(resultOf(input.LifecycleActionResult));
        return {};
      },
    }),
  };
}
