import { type Define, examples, jsonOption, type ReportOptions, wholeNumber, withTargetOptions } from '../options';
import { priceLines } from '../output/prices';

export const prices: Define = (program, io) =>
  withTargetOptions(
    program
      .command('prices')
      .description('show what each instance costs, and what Spot saves; needs no stack')
      .option('--hours <count>', 'how many hourly Spot prices to list', wholeNumber(1, 168), 6)
      .addOption(jsonOption()),
  )
    .addHelpText('after', examples('prices --cluster prod', 'prices --hours 24 --json'))
    .action(async (options: ReportOptions & { hours: number }) => {
      const [{ findTarget, reading }, { readPrices }] = await Promise.all([import('../target'), import('../prices')]);
      const report = await reading(io, await findTarget(io, options), (target) => readPrices(target, options.hours));
      if (options.json) io.printJson(report);
      else io.print(priceLines(report));
    });
