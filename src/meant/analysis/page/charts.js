const theme = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Chart.defaults.plugins.legend.display = false;
Chart.defaults.plugins.tooltip.displayColors = false;

/** Neighbours in the list get hues far apart, however long it is. */
function palette(labels) {
  const hues = new Map(labels.map((label, index) => [label, (170 + index * 137.508) % 360]));
  return (label, opacity = 1) =>
    label === OUT_OF_SCOPE || !hues.has(label)
      ? `oklch(0.62 0 0 / ${opacity})`
      : `oklch(${state.isDark ? 0.76 : 0.6} 0.14 ${hues.get(label)} / ${opacity})`;
}

/** `configure` is called again when the colour scheme changes, or a value that `select` lists. */
function chart(label, configure, select = () => []) {
  const canvas = h("canvas", { role: "img", ariaLabel: label });
  const element = h("div.chart", canvas);
  watch(
    () => [state.isDark, ...select()],
    () => {
      Object.assign(Chart.defaults, { color: theme("soft"), borderColor: theme("line") });
      const drawn = new Chart(canvas, configure());
      onCleanup(() => drawn.destroy());
    },
  );
  return element;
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

function reliabilityConfig(bins) {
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
  return {
    type: "line",
    data: { datasets: [measured, ideal] },
    options: {
      layout: { padding: { top: 10, right: 10 } },
      scales: { x: shareAxis("Confidence shown"), y: shareAxis("Share that was right") },
      plugins: {
        tooltip: { filter: (item) => item.datasetIndex === 0, callbacks: { title: () => "", label } },
      },
    },
  };
}

function tradeConfig(trade, lines, share) {
  const datasets = lines.map(([figure, label, colour]) => ({
    label,
    data: trade.map((step) => ({ x: step.reject, y: step[figure] })),
    borderColor: theme(colour),
    backgroundColor: theme(colour),
    borderWidth: 2,
    radius: trade.map((step) => (step.reject === share ? 5 : 0)),
    clip: false,
  }));
  return {
    type: "line",
    data: { datasets },
    options: {
      events: [],
      layout: { padding: { top: 8, right: 8 } },
      scales: {
        x: shareAxis("--reject", { max: trade.at(-1).reject, ticks: { maxTicksLimit: 6 } }),
        y: shareAxis(""),
      },
    },
  };
}

/** Each method as a point, with a whisker for its interval. */
function methodsConfig(results, figure, title, choice) {
  const colour = (result) => theme(result.method === choice ? "accent" : "soft");
  const labels = results.map((result) =>
    result.method.length > 32 ? `${result.method.slice(0, 31)}…` : result.method,
  );
  const points = { type: "line", data: results.map((result) => result[figure]), showLine: false, radius: 6 };
  Object.assign(points, { backgroundColor: results.map(colour), borderWidth: 0, clip: false });
  const whiskers = { type: "bar", data: results.map((result) => result.intervals[figure]), barThickness: 3 };
  whiskers.backgroundColor = results.map(colour);
  const lowest = Math.min(...whiskers.data.map(([low]) => low));
  return {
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
  };
}
