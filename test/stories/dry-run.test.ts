import { expect, it } from 'vitest';
import { web } from '../support/simulation';
import { A, B, endings, NO_HEADROOM, noneSpare, oneSpare, oneZone, story } from '../support/story';

const settings = { ...NO_HEADROOM, dryRun: true };

it('records a launch once, however long the tasks wait, and changes nothing', async () => {
  const { cluster, group, run, loops, writes, figures } = await story({ ...noneSpare(), settings });
  cluster.setDesired('web', 16);
  await run(20);

  expect((await figures()).actions).toMatchObject([{ action: 'launch', subject: 'main', count: 2, dryRun: true }]);
  expect(endings(loops('up'))).toEqual(['Dry run: nothing changed']);
  expect([writes(), group.hooks.size]).toEqual([[], 0]);
});

it('goes through the checks of a scale-in, and drains nothing', async () => {
  const { run, loops, drains, writes, figures } = await story({ ...oneSpare(), settings });
  await run(8);

  expect((await figures()).actions).toMatchObject([{ action: 'drain', subject: B, dryRun: true }]);
  expect(loops('down')).toMatchObject([{ state: 'Dry run: nothing changed', checks: { length: 5 } }]);
  expect([writes(), drains()]).toEqual([[], []]);
});

it('only records a Spot notice', async () => {
  const { cluster, run, writes, figures } = await story({ ...oneSpare(), settings });
  cluster.interruptSpot(B);
  await run(1);
  expect((await figures()).actions).toMatchObject([{ action: 'drain', subject: B, dryRun: true }]);
  expect(writes()).toEqual([]);
});

it('plans for a group that managed scaling steers, which a live stack leaves alone', async () => {
  const steered = noneSpare({}, { provider: { name: 'ecs', managedScaling: true } });
  for (const dryRun of [true, false]) {
    const { cluster, run, writes, history, figures } = await story({
      ...steered,
      settings: { ...NO_HEADROOM, dryRun },
    });
    cluster.setDesired('web', 16);
    await run(2);
    expect(await history('launch')).toMatchObject(dryRun ? [{ count: 2, dryRun }] : []);
    expect(writes()).toEqual([]);
    await figures();
  }
});

it('does not hold launches that it never made against the stack that goes live', async () => {
  const told = await story({ settings: { dryRun: true }, groups: oneZone([A]), services: [web(4)] });
  await told.run(45);
  await told.platform.deploy({ ...told.settings, dryRun: false });
  await told.until(() => told.group.desired === 2, 6);
  await told.figures();
});
