import { expect, it } from 'vitest';
import { decisionOn, drain, NOW, service, times, web } from '../../support/clusters';

const groups = [{ zones: ['us-east-1a'] }];
const big = service('big', 1, { cpu: 3584 });
const light = { runs: { web: 1 } };

/** What the next wave drains, as `cause id`. */
function nextWave(sketch, { spare, toPark }, more = {}) {
  const down = { execution: 'waves', startedAt: NOW, checkedAt: NOW, checksPassed: 5, drained: 1, spare, toPark };
  const { plan } = decisionOn(sketch, { memory: { pending: { down } }, trigger: { checks: ['waves'] }, ...more });
  return plan.drains.map(({ cause, instanceId }) => `${cause} ${instanceId}`);
}

it('stops counting on an instance that can no longer be parked', () => {
  const waveWith = (holder) => {
    const instances = [{ runs: { big: 1 } }, holder, light, { runs: { web: 4 } }];
    const sketch = { groups, instances, services: [big, web(7, { cpu: 512 })] };
    return nextWave(
      sketch,
      { spare: ['i-3'], toPark: ['i-2'] },
      { settings: { headroomTasks: 1, disruptionBudgetPercent: 50 } },
    );
  };
  expect(waveWith({ runs: { web: 2 } })).toEqual(['park i-2', 'scaleIn i-3']);
  expect(waveWith({ runs: { web: 2 }, eachTask: { protected: true } })).toEqual([]);
});

it('launches for headroom when EC2 reclaims the instance that was to hold it', () => {
  const down = { execution: 'waves', startedAt: NOW, checkedAt: NOW, checksPassed: 5, drained: 1, toPark: ['i-2'] };
  const sketch = { groups, instances: [{ runs: { big: 1 } }, {}], services: [big] };
  const launchesWith = (cause) =>
    decisionOn(sketch, {
      settings: { headroomTasks: 1 },
      memory: { pending: { down } },
      notes: { drains: [drain('i-2', { cause })] },
    }).plan.launches;
  expect(launchesWith('park')).toEqual([]);
  expect(launchesWith('spotInterruption')).toMatchObject([{ count: 1 }]);
});

it('guards the second slot when a parked instance holds only the first', () => {
  const instances = [{ runs: { big: 1 } }, { status: 'DRAINING' }, {}, { runs: { web: 4 } }];
  const notes = { drains: [drain('i-2', { cause: 'park', emptySince: NOW })] };
  const waveWith = (headroomTasks) =>
    nextWave(
      { groups, instances, services: [big, web(4)] },
      { spare: ['i-3'], toPark: ['i-2'] },
      { notes, settings: { headroomTasks } },
    );
  expect(waveWith(1)).toEqual(['scaleIn i-3']);
  expect(waveWith(2)).toEqual([]);
});

it('does not park an instance that is too small for the slot', () => {
  const small = { type: 'm5.large', runs: { tiny: 1 } };
  const instances = [{ runs: { big: 1 } }, small, light, ...times(7, { runs: { web: 2 } })];
  const services = [big, web(15, { cpu: 512 }), service('tiny', 1, { cpu: 128, memoryMiB: 128 })];
  const { memory } = decisionOn({ groups, instances, services }, { settings: { headroomTasks: 1 } });
  expect(memory.pending.down.toPark).toEqual(['i-3']);
});

it('counts the slot of an instance that is still to be parked once', () => {
  const sketch = { groups, instances: [{ runs: { big: 1 } }, {}, {}], services: [big] };
  const waveWith = (headroomTasks) =>
    nextWave(sketch, { spare: ['i-3'], toPark: ['i-2'] }, { settings: { headroomTasks } });
  expect(waveWith(1)).toContain('scaleIn i-3');
  expect(waveWith(2)).not.toContain('scaleIn i-3');
});
