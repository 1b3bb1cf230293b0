import type { Activity, AutoScalingGroup, InstancesDistribution } from '@aws-sdk/client-auto-scaling';
import { Alarm } from '../alarm';
import { typesOf } from '../catalogue';
import type { Cluster } from '../cluster';
import { Description } from '../description';
import type { Instance } from '../ec2/instance';
import { arnOf, MINUTE, SECOND, ZONES } from '../names';
import type { GroupSpec, ImageFault, Purchase } from '../spec';
import type { GroupView, InstanceTypeView, Size } from '../views';
import { describeGroup } from './describe-group';
import { Hooks } from './hooks';
import { replaceOne, resize, type Swap } from './scaling';
import { type Build, Template } from './template';
import { terminate } from './termination';

export interface Offer {
  readonly type: InstanceTypeView;
  readonly weight?: number;
}

export const DEFAULT_DISTRIBUTION: InstancesDistribution = {
  OnDemandAllocationStrategy: 'prioritized',
  OnDemandBaseCapacity: 0,
  OnDemandPercentageAboveBaseCapacity: 100,
  SpotAllocationStrategy: 'lowest-price',
};

const KEPT_ACTIVITIES = 1000;
const HEALTH_CHECK_MS = 30 * SECOND;

export function zonesOf({ name, zones = 3 }: GroupSpec): readonly string[] {
  const names = typeof zones === 'number' ? ZONES.slice(0, zones) : zones;
  const valid = names.length > 0 && (typeof zones !== 'number' || names.length === zones);
  if (valid && names.every((zone) => ZONES.includes(zone))) return names;
  throw new Error(`Group "${name}" has zones ${zones}. Give 1 to ${ZONES.length}, or names among ${ZONES.join(', ')}.`);
}

/** An Auto Scaling group, with a launch template of its own. */
export class Group implements GroupView {
  readonly name: string;
  readonly arn: string;
  readonly zones: readonly string[];
  readonly templateId: string;
  readonly template: Template;
  readonly templateType: InstanceTypeView;
  readonly instanceSize: Size;
  readonly tags: Record<string, string>;
  readonly members = new Set<Instance>();
  readonly lifecycle = new Hooks(this);
  /** Oldest first. */
  readonly activities: Activity[] = [];
  readonly description: Description<AutoScalingGroup>;
  /** By process: since when. */
  readonly suspended: Map<string, number>;
  /** Opens the `Cause` of the activities that follow from the last change of desired capacity. */
  resizeCause = '';
  min: number;
  max: number;
  desired: number;
  templateVersion = '1';
  /** Undefined with a plain launch template. */
  mix: { offers: readonly Offer[]; distribution: InstancesDistribution } | undefined;
  /** Its purchase mix has been changed, and its instances may not match it yet. */
  mixChanged = false;
  refresh: { readonly id: string; readonly startedAt: number; readonly left: Set<Instance> } | undefined;
  swap: Swap | undefined;
  /** After a failed launch, when it tries again and what it could not get. */
  setback: { readonly retryAt: number; readonly purchase: Purchase } | undefined;
  readonly resizing: Alarm;
  readonly replacing: Alarm;

  constructor(
    readonly cluster: Cluster,
    readonly spec: GroupSpec,
  ) {
    const { region } = cluster;
    const { name, min = 0, clusterTagKey = 'Cluster', onDemandBase, onDemandPercent, weights } = spec;
    const offers = typesOf(spec).map((type) => ({ type, weight: weights?.[type.name] }));
    if (!offers[0]) throw new Error(`Group "${name}" needs at least one instance type.`);
    this.name = name;
    this.arn = arnOf('autoscaling', `autoScalingGroup:${region.uuid()}:autoScalingGroupName/${name}`);
    this.zones = zonesOf(spec);
    this.templateId = `lt-${region.hexId(17)}`;
    this.template = new Template(spec);
    this.templateType = offers[0].type;
    const usual = this.templateType.registers;
    this.instanceSize = { cpu: spec.registers?.cpu ?? usual.cpu, memory: spec.registers?.memory ?? usual.memory };
    this.tags = {
      ...(clusterTagKey && { [clusterTagKey]: cluster.name }),
      ...(spec.provider && { AmazonECSManaged: '' }),
      ...spec.tags,
    };
    this.suspended = new Map(spec.suspendedProcesses?.map((process) => [process, cluster.region.now]));
    this.min = min;
    this.desired = spec.desired ?? spec.instances?.length ?? min;
    this.max = spec.max ?? Math.max(200, this.desired);
    if (offers.length > 1 || weights || onDemandBase !== undefined || onDemandPercent !== undefined) {
      const shares = {
        OnDemandBaseCapacity: onDemandBase ?? 0,
        OnDemandPercentageAboveBaseCapacity: onDemandPercent ?? 100,
      };
      this.mix = { offers, distribution: { ...DEFAULT_DISTRIBUTION, ...shares } };
    }
    this.description = new Description(region, () => describeGroup(this));
    this.resizing = new Alarm(region, () => resize(this));
    this.replacing = new Alarm(region, () => replaceOne(this));
  }

  get hooks(): ReadonlyMap<string, unknown> {
    return this.lifecycle.hooks;
  }

  get offers(): readonly Offer[] {
    return this.mix?.offers.length ? this.mix.offers : [{ type: this.templateType }];
  }

  get onDemandPercent(): number {
    return this.mix?.distribution.OnDemandPercentageAboveBaseCapacity ?? 100;
  }

  get protectsNewInstances(): boolean {
    return this.spec.protectNewInstances ?? this.spec.provider?.managedProtection ?? false;
  }

  /** The members that count towards desired capacity. */
  get live(): Instance[] {
    return [...this.members].filter(
      (each) => !each.departure && each.lifecycleState !== 'Standby' && each !== this.swap?.old,
    );
  }

  get capacity(): number {
    return this.weigh(this.live);
  }

  weightOf({ type }: Instance): number {
    return this.mix?.offers.find((offer) => offer.type.name === type.name)?.weight ?? 1;
  }

  weigh(instances: readonly Instance[]): number {
    return instances.reduce((sum, each) => sum + this.weightOf(each), 0);
  }

  /** How much of this capacity should be On-Demand. Fractions round towards it. */
  onDemandShareOf(capacity: number): number {
    if (!this.mix) return this.spec.templateAsksForSpot ? 0 : capacity;
    const base = Math.min(capacity, this.mix.distribution.OnDemandBaseCapacity ?? 0);
    return base + Math.ceil(((capacity - base) * this.onDemandPercent) / 100);
  }

  /** A group that names a version by its number is given the new one, as a deploy would. */
  /** What it launches, which need not be the template's latest version. */
  get build(): Build {
    return this.template.find(this.templateVersion) ?? this.template.current;
  }

  setImage(image: string, fails?: ImageFault): void {
    this.template.setImage(image, fails);
    if (!this.templateVersion.startsWith('$')) this.templateVersion = String(this.template.current.version);
    this.changed();
  }

  isSuspended(process: string): boolean {
    return this.suspended.has(process);
  }

  admit(instance: Instance, lifecycleState: string): void {
    instance.group = this;
    instance.lifecycleState = lifecycleState;
    instance.protectedFromScaleIn = this.protectsNewInstances;
    Object.assign(instance.tags, this.tags, { 'aws:autoscaling:groupName': this.name });
    this.members.add(instance);
    this.changed();
  }

  /** The group finds out a little later that a member has ended, and runs its hooks all the same. */
  noticeLoss(instance: Instance): void {
    if (instance.departure) return;
    this.cluster.region.after(HEALTH_CHECK_MS, () =>
      terminate(instance, instance.spotNoticeGiven ? 'spot' : 'ec2-call', true),
    );
  }

  setDesired(desired: number, trigger = 'a user request explicitly set group desired capacity'): void {
    if (desired > this.desired) this.cluster.meter.noteLaunchCall();
    if (desired !== this.desired) {
      const time = new Date(this.cluster.region.now).toISOString().replace(/\.\d+/, '');
      this.resizeCause = `At ${time} ${trigger} changing the desired capacity from ${this.desired} to ${desired}. `;
      this.setback = undefined;
    }
    this.desired = desired;
    this.changed();
  }

  record(activity: Pick<Activity, 'Description' | 'Cause' | 'StatusCode' | 'StatusMessage' | 'Details'>): Activity {
    const { region } = this.cluster;
    const entry: Activity = {
      ActivityId: region.uuid(),
      AutoScalingGroupName: this.name,
      AutoScalingGroupARN: this.arn,
      StartTime: new Date(region.now),
      Progress: 30,
      ...activity,
    };
    if (this.activities.push(entry) > KEPT_ACTIVITIES) this.activities.shift();
    return entry;
  }

  changed(): void {
    this.description.outdate();
    this.resizing.within(SECOND);
    this.replacing.within(MINUTE);
  }
}
