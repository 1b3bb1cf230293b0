/** Runs in the browser, after uPlot. It draws each chart of `#charts` in the element that has the chart's id. */
export const SCRIPT = `
const { minutes, charts } = JSON.parse(document.getElementById('charts').textContent);
const two = (part) => String(Math.floor(part)).padStart(2, '0');
const elapsed = (minute) => two(minute / 60) + ':' + two(minute % 60);
const axis = { stroke: '#566275', font: '12px system-ui, sans-serif', ticks: { show: false } };

for (const { id, height, prefix, series } of charts) {
  const element = document.getElementById(id);
  const show = (value) => (value == null ? '' : prefix + value.toLocaleString('en-US'));
  const options = {
    width: element.clientWidth,
    height,
    cursor: { y: false, sync: { key: 'time' } },
    legend: { markers: { fill: (plot, index) => plot.series[index].stroke(plot, index) } },
    scales: { x: { time: false }, y: { range: (_plot, _min, max) => [0, max * 1.06 || 1] } },
    axes: [
      {
        ...axis,
        size: 28,
        space: 70,
        grid: { show: false },
        incrs: [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440, 2880, 7200, 14400],
        values: (_plot, ticks) => ticks.map(elapsed),
      },
      { ...axis, grid: { stroke: '#edf0f4', width: 1 }, values: (_plot, ticks) => ticks.map(show) },
    ],
    series: [
      { label: 'Time', value: (_plot, minute) => (minute == null ? '' : elapsed(minute)) },
      ...series.map(({ values, stepped, ...look }) => ({
        ...look,
        points: { show: false },
        value: (_plot, value) => show(value),
        ...(stepped && { paths: uPlot.paths.stepped({ align: 1 }) }),
      })),
    ],
  };
  const plot = new uPlot(options, [minutes, ...series.map(({ values }) => values)], element);
  new ResizeObserver(() => plot.setSize({ width: element.clientWidth, height })).observe(element);
}
`;
