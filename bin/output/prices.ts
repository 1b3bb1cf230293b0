import { dollars, figure, monthly } from '../../sim/report/totals';
import type { PriceReport } from '../prices';
import { columns, counted, indented, section } from './text';

const PURCHASES = { spot: 'Spot', 'on-demand': 'On-Demand' } as const;

const rate = (usd: number | null): string => (usd === null ? '?' : figure(usd, 4));

export function priceLines(report: PriceReport): string[] {
  const { cluster, instances, warnings } = report;
  if (instances.length === 0) return [`${cluster} has no instance.`];
  const rows = instances.map((each) => [
    each.instanceId,
    each.name ?? '',
    each.type,
    each.zone,
    PURCHASES[each.purchase],
    rate(each.usdPerHour),
    rate(each.onDemandUsdPerHour),
    each.spotUsdByHour.map((usd) => rate(usd).padStart(6)).join(' '),
  ]);
  const heads = ['Instance', 'Name', 'Type', 'Zone', 'Bought as', 'Costs', 'On-Demand', 'Spot by the hour, up to now'];
  const spot = instances.filter(({ purchase }) => purchase === 'spot').length;
  return [
    `${cluster} has ${counted(instances.length, 'instance')}, ${figure(spot)} of them Spot.`,
    ...section('Dollars an hour, at list prices for Linux', columns([heads, ...rows], [5, 6])),
    ...section('In all', totalLines(report)),
    ...section('Warnings', indented(warnings)),
  ];
}

function totalLines({ usdPerHour, onDemandUsdPerHour, savingUsdPerHour }: PriceReport): string[] {
  const row = (label: string, usd: number | null) =>
    usd === null ? [label, 'unknown'] : [label, `${dollars(usd)} an hour`, monthly(usd)];
  const share =
    savingUsdPerHour !== null && onDemandUsdPerHour ? `${figure((100 * savingUsdPerHour) / onDemandUsdPerHour)}%` : '';
  return columns(
    [row('Cost', usdPerHour), row('All On-Demand', onDemandUsdPerHour), [...row('Saving', savingUsdPerHour), share]],
    [1, 2],
  );
}
