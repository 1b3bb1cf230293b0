import { describe, expect, it } from 'vitest';
import { createExecutions } from '../../../lambdas/aws/write/executions';
import { createInstanceActions } from '../../../lambdas/aws/write/instances';
import { createServiceActions } from '../../../lambdas/aws/write/services';
import { endpoint, json, jsonError } from './endpoint';

describe('container instances', () => {
  it('are drained ten at a time, and one that is refused or gone holds up no other', async () => {
    const drained = [];
    const { runtime } = await endpoint(({ containerInstances: arns }) => {
      if (arns.length > 10) return jsonError('ServerException');
      if (arns.includes('ci-3')) return jsonError('InvalidParameterException', 'It is REGISTERING.');
      drained.push(...arns.filter((arn) => arn !== 'ci-24'));
      return json({ failures: arns.includes('ci-24') ? [{ arn: 'ci-24', reason: 'MISSING' }] : [] });
    });
    const arns = Array.from({ length: 25 }, (_, index) => `ci-${index}`);
    const refused = await createInstanceActions(runtime).setStatus('prod', arns, 'DRAINING');
    expect([...refused]).toEqual([['ci-3', 'It is REGISTERING.']]);
    expect(new Set(drained).size).toBe(23);
  });

  it('are reported as refused when ECS lists a failure, unless they are gone, and a fault is no refusal', async () => {
    const failures = [{ arn: 'ci-1', reason: 'BUSY', detail: 'Try later' }];
    const replies = [json({ failures }), jsonError('InvalidParameterException', 'Container instance not found.')];
    const { runtime } = await endpoint((_, nth) => replies[nth - 1] ?? jsonError('AccessDeniedException'));
    const reactivate = () => createInstanceActions(runtime).setStatus('prod', ['ci-1'], 'ACTIVE');
    expect([...(await reactivate())]).toEqual([['ci-1', 'BUSY: Try later']]);
    expect([...(await reactivate())]).toEqual([]);
    await expect(reactivate()).rejects.toMatchObject({ name: 'AccessDeniedException' });
  });

  it('may be deregistered twice, but not without the right to', async () => {
    const { runtime, requests } = await endpoint((_, nth) =>
      nth === 1
        ? jsonError('InvalidParameterException', 'Container instance not found.')
        : jsonError('AccessDeniedException'),
    );
    const actions = createInstanceActions(runtime);
    await actions.deregister('prod', 'ci-1');
    expect(requests).toEqual([{ cluster: 'prod', containerInstance: 'ci-1', force: true }]);
    await expect(actions.deregister('prod', 'ci-1')).rejects.toMatchObject({ name: 'AccessDeniedException' });
  });
});

describe('a service', () => {
  it('gets back the suspension that was set, and has none without a scalable target', async () => {
    const targets = new Map();
    const { runtime } = await endpoint((request) => {
      if (request.ResourceId) targets.set(request.ResourceId, request);
      return json({ ScalableTargets: request.ResourceIds?.flatMap((id) => targets.get(id) ?? []) });
    });
    const actions = createServiceActions(runtime);
    const suspension = { scaleIn: false, scaleOut: true, scheduled: false };
    await actions.setScalingSuspension('prod', 'web', suspension);
    expect(targets.get('service/prod/web').SuspendedState.DynamicScalingOutSuspended).toBe(true);
    expect(await actions.scalingSuspension('prod', 'web')).toEqual(suspension);
    expect(await actions.scalingSuspension('prod', 'api')).toBeUndefined();
  });

  it('that has been deleted needs no restoring', async () => {
    const { runtime, requests } = await endpoint(() => jsonError('ServiceNotActiveException'));
    await createServiceActions(runtime).setDesiredCount('prod', 'web', 4);
    expect(requests).toEqual([{ cluster: 'prod', service: 'web', desiredCount: 4 }]);
  });
});

it('starting an execution whose name is taken is a success', async () => {
  const { runtime, requests } = await endpoint(() => jsonError('ExecutionAlreadyExists'));
  const executions = createExecutions(runtime, { drainMachine: 'drain' });
  const state = { execution: 'prod-i-1', instanceId: 'i-1' };
  await executions.startDrain(state);
  await expect(executions.startPending(state)).rejects.toThrow('no state machine');
  expect(requests).toEqual([{ stateMachineArn: 'drain', name: 'prod-i-1', input: JSON.stringify(state) }]);
});
