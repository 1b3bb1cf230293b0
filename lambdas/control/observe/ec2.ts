// What EC2 adds to the view of a cluster.

import { subnetZonesOf, typesInUse } from '../../core/model/assemble';
import type { Cluster, Group, Instance, InstanceType, Unattached } from '../../core/model/cluster';
import { gather } from '../../core/util/lists';
import type { Sources } from './context';
import type { FailedReads } from './failed-reads';
import { CATALOGUE_MS, CONFIGURATION_MS, NEW_INSTANCE_MS } from './lifetimes';
import { ProcessCache } from './process-cache';

const LIFETIME_MS = { known: CATALOGUE_MS, unknown: CONFIGURATION_MS };

type Ec2Facts = Pick<Cluster, 'instanceTypes' | 'unattached' | 'goneInstances'>;
type SubnetUsers = Pick<Cluster, 'instances' | 'groups' | 'services'>;

export class Ec2Details {
  private readonly types: ProcessCache<InstanceType>;
  private readonly zones: ProcessCache<string>;

  constructor(
    private readonly sources: Sources,
    private readonly cluster: string,
  ) {
    this.types = new ProcessCache(sources.clock);
    this.zones = new ProcessCache(sources.clock);
  }

  async read(instances: readonly Instance[], groups: readonly Group[], failures: FailedReads): Promise<Ec2Facts> {
    const { ec2 } = this.sources.readers;
    const [instanceTypes, unattached = [], goneInstances = []] = await Promise.all([
      this.types.many(typesInUse({ instances, groups }), LIFETIME_MS, async (due) => {
        const types = await failures.attempt('read the instance types', ec2.instanceTypes(due));
        return types && Object.fromEntries(types.map((type) => [type.name, type]));
      }),
      failures.attempt('list the instances that were launched directly', this.unattached(groups)),
      failures.attempt('look up the instances whose agent is disconnected', this.gone(instances)),
    ]);
    return { instanceTypes, unattached, goneInstances };
  }

  /** The subnets of awsvpc tasks need not be those of any instance. */
  async subnetZones({ instances, groups, services }: SubnetUsers, failures: FailedReads) {
    const { ec2 } = this.sources.readers;
    const deployments = gather(services, (service) => service.deployments).filter(({ onEc2 }) => onEc2);
    const subnets = [...new Set(gather([...groups, ...deployments], (user) => user.subnets))];
    const read = (due: readonly string[]) => failures.attempt('read the subnets', ec2.subnetZones(due));
    return { ...subnetZonesOf(instances), ...(await this.zones.many(subnets, LIFETIME_MS, read)) };
  }

  private async unattached(groups: readonly Group[]): Promise<Unattached[]> {
    const { readers, settings } = this.sources;
    if (!settings.directLaunch) return [];
    // The group's tag reaches an instance some time after it has joined.
    const members = new Set(groups.flatMap((group) => group.members.map(({ id }) => id)));
    const outside = await readers.ec2.unattached(this.cluster);
    return outside.filter(({ id }) => !members.has(id));
  }

  private async gone(instances: readonly Instance[]): Promise<string[]> {
    const { readers, clock } = this.sources;
    const disconnected = instances.filter(({ agentConnected }) => !agentConnected);
    const ec2Instances = await readers.ec2.instances(disconnected.map(({ id }) => id));
    const states = new Map(ec2Instances.map(({ id, state }) => [id, state]));
    return disconnected
      .filter(({ id, registeredAt }) =>
        states.has(id) ? states.get(id) === 'terminated' : clock.now() - registeredAt > NEW_INSTANCE_MS,
      )
      .map(({ id }) => id);
  }
}
