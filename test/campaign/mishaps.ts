// What people, pipelines and EC2 do to the cluster.
import type { Simulation } from '../../sim/simulate';
import type { IncidentSpec, InstanceView } from '../../sim/world';
import type { Dice } from './dice';
import { isSteered, MINUTE, SECOND, type Watch, workOn } from './watch';

/** Says how it changed the cluster, if it did. */
type Mishap = () => string | undefined;

export class Mishaps {
  private readonly drainedByHand = new Set<string>();

  constructor(
    private readonly simulation: Simulation,
    private readonly watch: Watch,
    private readonly dice: Dice,
    private readonly calmAt: number,
  ) {
    // Chance alone would seldom hit the few seconds in which a removal can go wrong.
    const aim = dice.pick(0, 0.2, 0.6);
    watch.onAct.push(({ kind, instance }) => {
      if (kind !== 'drain' || !instance || !dice.chance(aim)) return;
      const meddle = () => this.meddle(instance);
      const mishap = dice.pick<Mishap>(meddle, meddle, meddle, this.ofDemand, () => this.stopExecution());
      simulation.cloud.clock.after(dice.between(0, dice.pick(35, 100)) * SECOND, () => this.strike(mishap));
    });
  }

  strike(mishap: Mishap): void {
    const what = this.watch.now < this.calmAt ? mishap() : undefined;
    if (!what) return;
    this.watch.note(`mishap: ${what}`);
    this.watch.disturb();
  }

  readonly ofDemand = (): string | undefined => this.rescale();

  readonly ofAnyKind = (): string | undefined => {
    const meddle = () => this.meddle(this.dice.among(this.watch.instances));
    const incident = () => this.incident();
    return this.dice.pick(
      meddle,
      meddle,
      incident,
      incident,
      () => this.deploy(),
      () => this.resize(),
      () => this.stopExecution(),
    )();
  };

  /** The owners mend what they broke. All else is left for the product to put right. */
  calm(): void {
    const { cluster } = this.simulation;
    for (const { name, taskSpec } of cluster.services.values()) if (taskSpec.fails) cluster.deploy(name);
    for (const { id, impaired } of cluster.instances.values()) if (impaired) cluster.impairInstance(id, false);
    for (const id of this.drainedByHand) if (cluster.instances.has(id)) cluster.activateByHand(id);
    for (const { name } of cluster.groups.values()) {
      cluster.resizeGroup(name, { max: 40 });
      this.watch.disturb(name);
    }
    for (const { id, lifecycleState } of cluster.instances.values())
      if (lifecycleState === 'Standby') cluster.exitStandby(id);
  }

  private rescale(): string | undefined {
    const { cluster } = this.simulation;
    const service = this.dice.among(
      [...cluster.services.values()].filter(({ name }) => /^(web|worker|on-)/.test(name)),
    );
    if (!service) return undefined;
    const count = this.dice.between(0, service.desired > 4 ? 3 : 12);
    cluster.setDesired(service.name, count);
    return `${service.name} wants ${count}`;
  }

  private deploy(): string {
    const { cluster } = this.simulation;
    const fails = cluster.services.has('flaky') ? this.dice.pick('crash', 'crash', 'start') : undefined;
    cluster.deploy(fails ? 'flaky' : 'web', { fails });
    return fails ? `flaky is deployed, and fails by ${fails}` : 'web is deployed';
  }

  private resize(): string | undefined {
    const { cluster } = this.simulation;
    const group = this.dice.among([...cluster.groups.values()].filter((each) => !isSteered(each)));
    if (!group) return undefined;
    const desired = Math.max(0, group.desired + this.dice.between(-2, 4));
    const min = this.dice.chance(0.2) ? desired : Math.min(group.min, desired);
    const max = this.dice.chance(0.2) ? desired : Math.max(group.max, desired);
    cluster.resizeGroup(group.name, { min, max, desired });
    this.watch.disturb(group.name);
    return `${group.name} is resized to ${desired}, within ${min} to ${max}`;
  }

  /** It changes nothing in the cluster, and so excuses nothing. */
  private stopExecution(): undefined {
    const { platform } = this.simulation;
    const execution = this.dice.among(platform.journal.executions.filter(({ status }) => status === 'RUNNING'));
    if (!execution) return;
    platform.stopExecution(execution.name);
    this.watch.note(`fault: ${execution.name} is stopped by hand`);
  }

  private meddle(instance: InstanceView | undefined): string | undefined {
    const { dice, simulation } = this;
    const { cluster } = simulation;
    if (!instance || !cluster.instances.has(instance.id)) return undefined;
    const { id, status, purchase, remaining } = instance;
    const task = dice.among(workOn(instance).filter(({ service }) => service));
    const runSeconds = dice.pick(60, 600, 1500);
    const options = Object.entries({
      'is terminated as unhealthy': () => cluster.terminateInstance(id),
      ...(instance.group && !isSteered(instance.group) && { 'is protected': () => cluster.protectInstance(id) }),
      ...(status === 'ACTIVE' && { 'is drained by hand': () => this.drainByHand(id) }),
      ...(status === 'DRAINING' && { 'is reactivated by hand': () => cluster.activateByHand(id) }),
      ...(status && { 'becomes IMPAIRED': () => cluster.impairInstance(id) }),
      ...(instance.lifecycleState === 'InService' &&
        instance.group && { 'is put in Standby': () => this.standBy(instance) }),
      ...(status && { 'loses its agent for good': () => cluster.disconnectAgent(id) }),
      ...(status === 'ACTIVE' &&
        remaining.cpu >= 128 && {
          'gets a standalone task': () => cluster.runTask({ cpu: 128, memory: 128, on: id, runSeconds }),
        }),
      ...(status === 'ACTIVE' &&
        remaining.cpu >= 128 && {
          'is terminated under a long job': () => {
            cluster.runTask({ cpu: 128, memory: 128, on: id, runSeconds: 2400 });
            cluster.terminateInstance(id);
          },
        }),
      ...(status === 'ACTIVE' &&
        !isSteered(instance.group) && { 'gets a new root volume': () => cluster.replaceRootVolume(id) }),
      ...(task && { 'has a task protected': () => cluster.protectTask(task.arn, runSeconds / 60) }),
      ...(purchase === 'spot' && {
        'gets a Spot notice': () => cluster.interruptSpot(id),
        'gets a rebalance recommendation': () => cluster.recommendRebalance(id),
      }),
    });
    const [what, happen] = dice.among(options) ?? [];
    happen?.();
    return `${id} ${what}`;
  }

  private standBy({ id, group }: InstanceView): void {
    this.simulation.cluster.enterStandby(id);
    this.watch.disturb(group?.name ?? '');
  }

  private drainByHand(id: string): void {
    this.simulation.cluster.drainByHand(id);
    this.drainedByHand.add(id);
  }

  private incident(): string {
    const { dice, watch } = this;
    const zone = dice.pick('us-east-1a', 'us-east-1b');
    const minutes = Math.min(dice.between(2, 15), (this.calmAt - watch.now) / MINUTE);
    const incident = dice.pick<IncidentSpec>(
      { kind: 'zoneOutage', zone },
      { kind: 'zoneShortage', zone },
      { kind: 'spotShortage', instancesLeft: dice.between(0, 1) },
      { kind: 'spotInterruptions', count: dice.between(1, 3) },
      { kind: 'spotPrice', share: 0.95 },
      { kind: 'priceListDown' },
      { kind: 'tasksFail', service: 'web', fails: 'crash' },
      { kind: 'launchesNeverRegister' },
      { kind: 'launchesFail', cause: dice.pick('quota', 'template') },
      { kind: 'agentsDisconnect', share: dice.pick(0.3, 1) },
    );
    this.simulation.world.startIncident({ ...incident, minutes });
    this.simulation.cloud.clock.after(minutes * MINUTE, () => watch.disturb());
    return `${JSON.stringify(incident)} for ${Math.ceil(minutes)} minutes`;
  }
}
