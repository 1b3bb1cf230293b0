import { type Define, examples, jsonOption, type ReportOptions, withTargetOptions } from '../options';
import { statusLines } from '../output/status';

export const status: Define = (program, io) =>
  withTargetOptions(
    program
      .command('status')
      .description('show room, waiting tasks, launches, drains, cooldowns and quarantines')
      .addOption(jsonOption()),
  )
    .addHelpText('after', examples('status', 'status --cluster prod --json'))
    .action(async (options: ReportOptions) => {
      const [{ findDeployed, reading }, { readStatus }] = await Promise.all([import('../target'), import('../status')]);
      const deployed = await findDeployed(io, options);
      const report = await reading(io, deployed, readStatus);
      if (options.json) io.printJson(report);
      else io.print(statusLines(report, deployed.runtime.clock.now()));
    });
