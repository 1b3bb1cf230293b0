import { readFileSync } from 'node:fs';
import { nameOf } from '../policies';
import type { SimulationResult } from '../result';
import { chartsOf } from './charts';
import { embeddedJson, Html, html } from './html';
import { lostMore, lostWork, strandedMore } from './lost-work';
import { SCRIPT } from './script';
import { colourOf, STYLE } from './style';
import { type Summary, summarySection } from './summary';
import { actionName, dollars, duration, elapsed, figure, serviceRows, TOTALS } from './totals';

type Results = readonly [SimulationResult, ...SimulationResult[]];

const uPlotFile = (name: string): Html => new Html(readFileSync(require.resolve(`uplot/dist/${name}`), 'utf8'));

/** One page that needs no other file and no network. The first result is the one that it is about. */
export function renderReport(results: Results, notes: readonly string[] = [], summary?: Summary): string {
  const [{ cluster, minutes }] = results;
  const faults = results.flatMap((result) => result.faults);
  const [headline, ...otherLosses] = lostWork(results);
  const services = serviceRows(results).map(
    ([name = '', ...cells]) =>
      html`<tr><th scope="row">${name}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`,
  );
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>${cluster}: simulated scaling</title>
<style>${uPlotFile('uPlot.min.css')}${new Html(STYLE)}</style>
</head>
<body>
<main>
<h1>${cluster} <span class="badge">Simulated</span></h1>
${headline !== undefined && html`<section id="lost"><h2>${headline}</h2>${otherLosses.join(' ')} Work that is lost costs nothing and never waits, so the figures below flatter whoever lost it.</section>`}
<p>The same ${duration(minutes)} under each autoscaler. These figures come from a simulator and its models of the
baselines, not from AWS. ${!summary && notes.join(' ')}</p>
${
  faults.length > 0 &&
  html`<section id="faults"><h2>The autoscaler failed in this simulation, so do not trust its figures</h2>
<ul>${faults.map((fault) => html`<li>${fault}</li>`)}</ul></section>`
}
${summary ? summarySection(summary, notes) : html`<div class="row">${results.map(card)}</div>`}
${chart('capacity', 'Demand and capacity', 'In instances, from launch to termination. Drag to zoom; double-click to go back.')}
<div class="row">
${chart('waiting', 'Waiting tasks', 'Desired tasks that have no instance, at each minute. Expected tasks do not wait: room is kept for them.')}
${chart('cost', 'Cost so far', 'Of the instances, at list prices.')}
</div>
<section id="totals" class="figures"><h2>Totals</h2><p>The best of a row is in green, unless that policy lost work that another did not, or left more tasks waiting for good.</p>${byPolicy(results, totalsRows(results))}</section>
${services.length > 0 && html`<section id="services" class="figures"><h2>Services</h2><p>Task-minutes waited / tasks moved, of those that had either.</p>${byPolicy(results, services)}</section>`}
<section id="actions"><h2>Actions and their reasons</h2>${results.map((result, index) => actionsTable(result, index === 0))}</section>
</main>
<script id="charts" type="application/json">${embeddedJson(chartsOf(results, summary?.realInstances))}</script>
<script>${uPlotFile('uPlot.iife.min.js')}</script>
<script>${new Html(SCRIPT)}</script>
</body>
</html>
`.markup;
}

const card = (result: SimulationResult): Html =>
  html`<div class="card" style="--colour: ${colourOf(result)}"><h2>${nameOf(result)}</h2><dl>
<div><dt>cost</dt><dd>${dollars(result.costUsd)}</dd></div>
<div><dt>task-minutes waited</dt><dd>${figure(result.waitTaskSeconds / 60)}</dd></div>
<div><dt>tasks moved</dt><dd>${figure(result.tasksMoved)}</dd></div>
</dl></div>`;

const chart = (id: string, title: string, caption: string): Html =>
  html`<section><h2>${title}</h2><p>${caption}</p><div id="${id}"></div></section>`;

function totalsRows(results: Results): Html[] {
  const isEligible = results.map(
    (result) => !results.some((other) => lostMore(result, other) || strandedMore(result, other)),
  );
  return TOTALS.map(({ label, of, show, ranked }) => {
    const values = results.map(of);
    const least = show(Math.min(...values));
    const best = ranked && least !== show(Math.max(...values)) ? least : undefined;
    const cells = values
      .map((value) => show(value))
      .map((text, index) => html`<td class="${text === best && isEligible[index] === true && 'best'}">${text}</td>`);
    return html`<tr><th scope="row">${label}</th>${cells}</tr>`;
  });
}

function byPolicy(results: Results, rows: readonly Html[]): Html {
  const names = results.map((result) => html`<th scope="col">${nameOf(result)}</th>`);
  return html`<div class="scroll"><table><thead><tr><th></th>${names}</tr></thead><tbody>${rows}</tbody></table></div>`;
}

function actionsTable(result: SimulationResult, isOpen: boolean): Html {
  const { actions } = result;
  const rows = actions.map((action) => {
    const cells = [elapsed(action.minute), actionName(action), action.subject, action.reason];
    return html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>\n`;
  });
  return html`<details ${isOpen && 'open'}><summary>${nameOf(result)} (${figure(actions.length)})</summary>
<div class="scroll"><table><thead><tr><th>Time</th><th>Action</th><th>On</th><th>Reason</th></tr></thead>
<tbody>${rows}</tbody></table></div></details>`;
}
