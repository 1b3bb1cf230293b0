// Renders docs/report.png from the built-in day: npx tsx scripts/report-picture.ts
import { join } from 'node:path';
import { renderReport } from '../sim/report/page';
import { BUILT_IN_DAY_SUMMARY, builtInDay } from '../sim/scenario/built-in';
import { simulate } from '../sim/simulate';
import { launchBrowser } from './browser';

async function main(): Promise<void> {
  const day = builtInDay();
  const results = [
    await simulate(day),
    await simulate(day, { policy: 'ecs-deploy' }),
    await simulate(day, { policy: 'managed-scaling' }),
  ] as const;
  const faults = results.flatMap((result) => result.faults);
  if (faults.length > 0) throw new Error(faults.join('\n'));

  const browser = await launchBrowser();
  try {
    const page = await browser.newPage({ viewport: { width: 1180, height: 900 }, deviceScaleFactor: 1.5 });
    await page.setContent(renderReport(results, [BUILT_IN_DAY_SUMMARY]));
    const height = (await page.locator('#totals').boundingBox())?.y ?? 900;
    const clip = { x: 0, y: 0, width: 1180, height };
    await page.screenshot({ path: join(__dirname, '..', 'docs', 'report.png'), fullPage: true, clip });
  } finally {
    await browser.close();
  }
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
