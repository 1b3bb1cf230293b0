// An account that stands still, with the real store and lease, so that a test can put a change between any two calls.
import { createStore } from '../../../lambdas/aws/table/store';
import { HeldLease } from '../../../lambdas/control/lease';
import { BACKENDS, runtimeOn, TABLE } from '../../aws/table/backends';
import { cluster, NOW, settings } from '../../support/clusters';

/** `writes` are what AWS was asked to change. `replies` and `after` go by the name of a port's method. */
export async function stub(sketch, { memory = {}, drains = [], switches, replies = {}, changes } = {}) {
  const runtime = runtimeOn(BACKENDS[0].open());
  const { clock } = runtime;
  const pass = (seconds) => {
    clock.time += seconds * 1000;
  };
  Object.assign(clock, { time: NOW, sleep: async (ms) => pass(ms / 1000) });
  const store = createStore(runtime, TABLE);
  for (const drain of drains) await store.putDrain('prod', drain);
  if (switches) await store.setSwitches('prod', switches);

  let read = cluster(sketch);
  const [writes, metrics, started, waiting] = [[], [], [], new Map()];
  const port = (methods) => {
    const watched = ([name, method]) => [
      name,
      async (...input) => {
        const reply = await method(...input);
        const action = waiting.get(name);
        waiting.delete(name);
        await action?.();
        return name in replies ? replies[name](...input) : reply;
      },
    ];
    return Object.fromEntries(Object.entries(methods).map(watched));
  };
  const write = (words, reply = undefined) => writes.push(words) && reply;
  let holders = 0;
  const tools = {
    ...{ settings: settings(changes), settingsOf: () => tools.settings, installation: 'ours', clock },
    uniqueId: () => `holder-${holders++}`,
    telemetry: { log() {}, metric: (_, name) => metrics.push(name) },
    store: { ...port(store), leases: store.leases },
    inspector: port({
      inspect(_, id, named = []) {
        const tasks = read.tasks.filter(({ instanceArn }) => instanceArn === `instance/${id}`);
        const services = read.services.filter(({ name }) =>
          [...named, ...tasks.map((one) => one.service)].includes(name),
        );
        return { instance: read.instances.find((one) => one.id === id), tasks, services };
      },
      isAnyProtected: (_, arns) => read.tasks.some((task) => task.protected && arns.includes(task.arn)),
      group: (name) => read.groups.find((one) => one.name === name),
      membership: (id) =>
        read.groups
          .flatMap(({ name, members }) => members.map((member) => ({ group: name, member })))
          .find(({ member }) => member.id === id),
    }),
    executions: port({ startDrain: (state) => started.push(state), startPending: (state) => started.push(state) }),
    instances: port({ setStatus: (_, [arn], status) => write(`${status} ${arn.split('/')[1]}`, new Map()) }),
    capacity: port({
      setDesired: (group, desired) => write(`${group} to ${desired}`),
      setOnDemandPercent: ({ name }, percent, desired) => write(`${name} to ${desired ?? 'as is'} at ${percent}%`),
      terminate: (id, { decrement }) => write(`${decrement ? 'remove' : 'replace'} ${id}`, 'terminating'),
      attach: (_, ids) => write(`attach ${ids}`),
    }),
    fleet: port({ launch: ({ count }) => write(`launch ${count}`), terminate: (ids) => write(`end ${ids}`) }),
    hooks: port({ heartbeat: () => true, heartbeatSecondsOn: () => 1800, complete: (_, id) => write(`release ${id}`) }),
  };
  const first = await HeldLease.take(tools, 'prod', false);
  first.intend(memory);
  await first.release({ save: true });

  return {
    ...{ tools, store, writes, metrics, started, pass, seen: read },
    /** Once, when that call has been answered. */
    after: (name, action) => waiting.set(name, action),
    becomes(changed) {
      read = cluster({ ...sketch, ...changed });
    },
    drainOf: (id) => store.drain('prod', id),
    history: async () => (await store.history('prod', 0, 10)).map(({ action, subject }) => `${action} ${subject}`),
    /** A decision that has just read the account, and holds the lease. */
    async decided(plan) {
      const [lease, notes] = [await HeldLease.take(tools, 'prod', false), await store.notes('prod')];
      return { tools, lease, cluster: read, notes, plan, notices: [], readAt: clock.now(), now: clock.now() };
    },
  };
}

/** A function that is frozen for this long is no longer sure of its lease. */
export const FROZEN_SECONDS = 11;
export const LEASE_LOST = 'The lease on prod ran out';
