const theme = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const dark = matchMedia("(prefers-color-scheme: dark)").matches;

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.color = theme("soft");
Chart.defaults.borderColor = theme("line");
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Chart.defaults.plugins.legend.display = false;
Chart.defaults.plugins.tooltip.displayColors = false;

/** Neighbours in the list get hues far apart, however long it is. */
function palette(labels) {
  const hues = new Map(labels.map((label, index) => [label, (170 + index * 137.508) % 360]));
  return (label, opacity = 1) =>
    label === OUT_OF_SCOPE || !hues.has(label)
      ? `oklch(0.62 0 0 / ${opacity})`
      : `oklch(${dark ? 0.76 : 0.6} 0.14 ${hues.get(label)} / ${opacity})`;
}

function chart(label, config, tall = false) {
  const canvas = h("canvas", { role: "img", ariaLabel: label });
  const element = h(tall ? "div.chart.tall" : "div.chart", canvas);
  return { element, chart: new Chart(canvas, config) };
}

function dropCharts(container) {
  for (const canvas of container.querySelectorAll("canvas")) Chart.getChart(canvas)?.destroy();
}

const shareAxis = (text, more = {}) => ({
  type: "linear",
  min: 0,
  max: 1,
  title: { display: Boolean(text), text },
  border: { display: false },
  ticks: { maxTicksLimit: 6, callback: (value) => `${+(value * 100).toFixed(1)}%` },
  ...more,
});

function mapChart(points, colour, focused, pick) {
  const shade = (point) =>
    !focused() || point.label === focused() ? colour(point.label, 0.85) : colour(null, 0.18);
  const radius = points.length > 600 ? 2.5 : 4;
  const names = { id: "names", afterDatasetsDraw: (drawn) => drawNames(drawn, points, colour, focused()) };
  const dataset = { data: points, borderWidth: 0, radius, hoverRadius: 6, hitRadius: 3 };
  dataset.backgroundColor = ({ raw }) => raw && shade(raw);
  const config = {
    type: "scatter",
    data: { datasets: [dataset] },
    plugins: [names],
    options: {
      layout: { padding: 14 },
      interaction: { mode: "nearest", intersect: true },
      scales: { x: { display: false, bounds: "data" }, y: { display: false, bounds: "data" } },
      onClick: (_event, [hit]) => pick(hit && points[hit.index]),
      plugins: {
        tooltip: {
          callbacks: {
            title: ([{ raw }]) => raw.label,
            label: ({ raw }) => raw.text.match(/.{1,60}(\s|$)|.{1,60}/gu),
          },
        },
      },
    },
  };
  return chart("A map of the examples", config, true);
}

/** Each name goes over the middle of its examples, if there is room. */
function drawNames({ ctx, scales, width }, points, colour, focused) {
  const groups = [...Map.groupBy(points, (point) => point.label)];
  const taken = [];
  ctx.save();
  Object.assign(ctx, { textAlign: "center", lineWidth: 4, lineJoin: "round", strokeStyle: theme("card") });
  ctx.font = `600 11.5px ${Chart.defaults.font.family}`;
  for (const [label, members] of groups) {
    if (focused ? label !== focused : label === OUT_OF_SCOPE) continue;
    const text = label.length > 28 ? `${label.slice(0, 27)}…` : label;
    const reach = ctx.measureText(text).width / 2 + 4;
    const centre = mostCentral(members);
    const x = Math.max(reach, Math.min(width - reach, scales.x.getPixelForValue(centre.x)));
    const y = Math.max(10, scales.y.getPixelForValue(centre.y) - 13);
    const room = groups.length > 30 ? 26 : 14;
    if (taken.some((other) => Math.abs(other.x - x) < other.reach + reach && Math.abs(other.y - y) < room))
      continue;
    taken.push({ x, y, reach });
    ctx.fillStyle = groups.length > 30 ? theme("ink") : colour(label);
    ctx.strokeText(text, x, y);
    ctx.fillText(text, x, y);
  }
  ctx.restore();
}

function mostCentral(points) {
  const [x, y] = ["x", "y"].map(
    (axis) => points.map((point) => point[axis]).sort((a, b) => a - b)[points.length >> 1],
  );
  const distance = (point) => Math.hypot(point.x - x, point.y - y);
  return points.reduce((best, point) => (distance(point) < distance(best) ? point : best));
}

function reliabilityChart(bins) {
  const most = Math.max(...bins.map((bin) => bin.count));
  const measured = {
    data: bins.map((bin) => ({ x: bin.confidence, y: bin.accuracy, count: bin.count })),
    radius: bins.map((bin) => 3 + 7 * Math.sqrt(bin.count / most)),
    hoverRadius: 10,
    borderColor: theme("accent"),
    backgroundColor: theme("accent"),
    borderWidth: 2,
    clip: false,
  };
  const ideal = { data: [0, 1].map((x) => ({ x, y: x })), radius: 0, borderDash: [4, 4], borderWidth: 1.5 };
  ideal.borderColor = theme("faint");
  const label = ({ raw }) =>
    `${counted(raw.count, "row")} at ${percent(raw.x)} confidence: ${percent(raw.y)} right`;
  return chart("Accuracy against confidence", {
    type: "line",
    data: { datasets: [measured, ideal] },
    options: {
      layout: { padding: { top: 10, right: 10 } },
      scales: { x: shareAxis("Confidence shown"), y: shareAxis("Share that was right") },
      plugins: {
        tooltip: { filter: (item) => item.datasetIndex === 0, callbacks: { title: () => "", label } },
      },
    },
  });
}

function tradeChart(trade, lines, position) {
  const datasets = lines.map(([figure, label, colour]) => ({
    label,
    data: trade.map((step) => ({ x: step.reject, y: step[figure] })),
    borderColor: theme(colour),
    backgroundColor: theme(colour),
    borderWidth: 2,
    radius: ({ dataIndex }) => (dataIndex === position() ? 5 : 0),
    clip: false,
  }));
  return chart("What each value of reject gives", {
    type: "line",
    data: { datasets },
    options: {
      events: [],
      layout: { padding: { top: 8, right: 8 } },
      scales: {
        x: shareAxis("", { max: trade.at(-1).reject, ticks: { maxTicksLimit: 6 } }),
        y: shareAxis(""),
      },
    },
  });
}

/** Each method as a point, with a whisker for its interval. */
function methodsChart(results, figure, title, choice) {
  const colour = (result) => theme(result.method === choice ? "accent" : "soft");
  const labels = results.map((result) =>
    result.method.length > 32 ? `${result.method.slice(0, 31)}…` : result.method,
  );
  const points = { type: "line", data: results.map((result) => result[figure]), showLine: false, radius: 6 };
  Object.assign(points, { backgroundColor: results.map(colour), borderWidth: 0, clip: false });
  const whiskers = { type: "bar", data: results.map((result) => result.intervals[figure]), barThickness: 3 };
  whiskers.backgroundColor = results.map(colour);
  const lowest = Math.min(...whiskers.data.map(([low]) => low));
  return chart(title, {
    data: { labels, datasets: [points, whiskers] },
    options: {
      indexAxis: "y",
      events: [],
      layout: { padding: { right: 8 } },
      scales: {
        x: shareAxis(title, { min: Math.floor(lowest * 10) / 10 }),
        y: { offset: true, grid: { display: false } },
      },
    },
  });
}
