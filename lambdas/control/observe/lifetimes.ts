// How long what was read may be used.
import { DAY, HOUR, MINUTE, SECOND } from '../../core/util/time';

/** The listing of a cluster's services, when there are too many to read for each decision. */
export const SERVICES_MS = 4 * MINUTE;
/** Shorter than the poll's minute: a new desired count sends no event, so each poll has to list the services. */
export const SERVICES_DUE_MS = 30 * SECOND;

/** An instance's tasks, provided that the instance has not changed. Listing 100,000 takes nearly half of this. */
export const TASKS_MS = 10 * MINUTE;
/** Every fourth poll lists all tasks and their protection: an instance does not show that a task became protected. */
export const TASKS_DUE_MS = 3.5 * MINUTE;

/** The poll's full listing reuses the instances that its decision read, if that was at most this long ago. */
export const LAST_READ_MS = 30 * SECOND;

/** Capacity providers, and what `$Latest` and `$Default` stand for: an operator changes them without telling us. */
export const CONFIGURATION_MS = 4 * MINUTE;
/** Once a poll. A refresh takes minutes to replace its first instance. */
export const REFRESH_MS = 50 * SECOND;
/** Shorter than a boot, or the first instance of a parameter's new image would look outdated beside the old one. */
export const IMAGE_PARAMETER_MS = 30 * SECOND;
/** AWS announces a retirement days ahead. */
export const RETIREMENTS_MS = 15 * MINUTE;
/** Instance types, subnets and numbered template versions never change, nor does how an instance was bought. */
export const CATALOGUE_MS = 6 * HOUR;

/** Long enough to show a run of failed launches, which Auto Scaling spaces further and further apart. */
export const LAUNCH_HISTORY_MS = 30 * MINUTE;
/** EC2 may deny knowing an instance for a short while after its launch. */
export const NEW_INSTANCE_MS = 5 * MINUTE;

/** Spot prices drift over hours, and On-Demand prices change about once a year. */
export const PRICE_DUE_MS = { spot: 15 * MINUTE, onDemand: 4 * HOUR };
/** While the price APIs fail, the last known price is used for this long. */
export const PRICE_KEPT_MS = { spot: 2 * HOUR, onDemand: 3 * DAY };
export const PRICE_RETRY_MS = 5 * MINUTE;
/** How long a decision waits for a price that was never asked for before. */
export const FIRST_PRICE_WAIT_MS = SECOND;

/** The table keeps an entry past its freshness, since updating an old listing takes far fewer calls than a new one. */
export const STORED_MS = 4 * DAY;
/** Task definitions never change. Writing them again keeps them from expiring. */
export const DEFINITIONS_RENEWED_MS = DAY;
