// A model on labelled examples. `hooks.text` and `hooks.reject` are there only beside a live model.

const MATRIX_SIZE = 18;
const MISTAKES_SHOWN = 200;
const INTENTS_SHOWN = 500;

function resultsView(model, views, hooks = {}) {
  const labels = [...new Set([...views.cells.flatMap((cell) => [cell.expected, cell.predicted]), ...views.map.map((point) => point.label)])];
  labels.sort((a, b) => (a === OUT_OF_SCOPE) - (b === OUT_OF_SCOPE) || a.localeCompare(b));
  const colour = palette(labels);
  let focused = null;

  const onchange = () => focus(labels[picker.selectedIndex - 1]);
  const picker = h("select.push", { id: "focus", ariaLabel: "Intent to look at", onchange });
  fill(picker, h("option", "All intents"), labels.map((label) => h("option", label)));
  const map = mapChart(views.map, colour, () => focused, (point) => focus(point?.label));
  const confusions = h("div.pair.wide-left");

  function focus(label) {
    focused = label ?? null;
    picker.selectedIndex = labels.indexOf(focused) + 1;
    map.chart.update();
    fill(confusions, confusionCards(views.cells, labels, focused, hooks));
  }
  focus(null);

  const look = (label) => {
    focus(label);
    map.element.scrollIntoView({ block: "center" });
  };
  const reliability = views.evaluation.reliability;
  return [
    views.seen_in_training && trainingNotice(model),
    h("section.card", h("div.tiles", { id: "figures" }, headlines(views.evaluation))),
    h(
      "div.pair.wide-left",
      h(
        "section.card",
        h("div.row", h("div", h("h2", "Map of the examples"), h("p.soft", "Texts that read alike lie together.")), picker),
        map.element,
      ),
      views.trade.length > 0 && tradeCard(model, views.trade, hooks),
    ),
    confusions,
    h(
      "div.pair.wide-left",
      intentsCard(views, colour, look),
      reliability.length > 0 &&
        card("Reliability", "On the dashed line, a confidence is the chance of being right.", reliabilityChart(reliability).element),
    ),
    views.evaluation.slots && card("Slots", "Exact spans with the right name.", talliesTable(views.evaluation.slots.per_slot)),
  ];
}

function trainingNotice(model) {
  const expected = model.expected_accuracy == null ? "" : ` On new texts, expect about ${percent(model.expected_accuracy)}.`;
  return h("p.notice", `These look like the examples that the model was trained on, so the figures flatter it.${expected}`);
}

function headlines(figures) {
  const shares = [
    ["Accuracy", figures.accuracy],
    ["With nothing rejected", figures.closed_set_accuracy],
    ["Macro F1", figures.macro_f1],
    ["Out-of-scope recall", figures.out_of_scope?.recall],
    ["Slot F1", figures.slots?.f1],
    ["Text read", figures.share_read],
    ...Object.entries(figures.questions ?? {}),
  ];
  return [
    tile("Examples", number(figures.examples)),
    shares.map(([label, share]) => share != null && tile(label, percent(share))),
    figures.calibration_error != null && tile("Calibration error", figures.calibration_error.toFixed(3)),
  ];
}

function tradeCard(model, trade, hooks) {
  const lines = [
    ["answers_right", "Answers that are right", "accent"],
    ["caught", "Out of scope caught", "slot"],
    ["turned_away", "In scope turned away", "against"],
  ].filter(([figure]) => trade.some((step) => step[figure] != null));
  const slider = h("input", { type: "range", id: "reject", ariaLabel: "reject", min: 0, max: trade.length - 1 });
  slider.value = Math.round((model.reject ?? 0.05) * 100);
  const [flag, figures] = [h("code"), h("div.tiles.small", { id: "traded" })];
  const drawn = tradeChart(trade, lines, () => slider.valueAsNumber);

  function show() {
    const step = trade[slider.valueAsNumber];
    slider.ariaValueText = flag.textContent = `--reject ${step.reject.toFixed(2)}`;
    fill(figures, lines.map(([figure, label, colour]) => h("div.tile", h("b", { style: { color: `var(--${colour})` } }, percent(step[figure])), h("span.soft", label))));
    drawn.chart.update();
    return step.reject;
  }
  slider.oninput = () => {
    const reject = show();
    hooks.reject?.(reject);
  };
  show();
  const note = model.reject == null ? "The model keeps its method's own rule until you give one." : "Turning more away makes the answers safer.";
  return card("What --reject trades", note, h("div.row", slider, flag), figures, drawn.element);
}

/** With many intents, the matrix keeps those of the commonest mistakes. */
function confusionCards(cells, labels, focused, hooks) {
  const wrong = cells.filter((cell) => cell.expected !== cell.predicted && (!focused || cell.expected === focused || cell.predicted === focused));
  const wanted = new Set([...(focused ? [focused] : []), ...wrong.flatMap((cell) => [cell.expected, cell.predicted]), ...(focused ? [] : labels)]);
  const kept = new Set([...wanted].slice(0, MATRIX_SIZE));
  const shown = labels.filter((label) => kept.has(label));
  const [list, heading] = [h("div.mistakes", { id: "mistakes" }), h("p.soft")];
  let pressed = null;

  function choose(cell, button) {
    if (pressed) pressed.ariaPressed = "false";
    pressed = button === pressed ? null : button;
    if (pressed) pressed.ariaPressed = "true";
    const chosen = pressed ? [cell] : wrong;
    const rows = chosen.flatMap((each) => each.mistakes.map((mistake) => ({ ...each, ...mistake })));
    rows.sort((a, b) => b.confidence - a.confidence).splice(MISTAKES_SHOWN);
    const total = chosen.reduce((sum, each) => sum + each.count, 0);
    const about = pressed ? ` of ${cell.expected} for ${cell.predicted}` : focused ? ` with ${focused}` : "";
    heading.textContent = `${counted(total, "mistake")}${about}${total ? `, most confident first${rows.length < total ? ` (${rows.length} shown)` : ""}` : ""}.`;
    fill(list, rows.map((row) => mistakeRow(row, hooks))).scrollTop = 0;
  }
  choose(null, null);

  const part = shown.length < labels.length ? `${shown.length} of ${labels.length} labels, the most confused. ` : "";
  return [
    card("Confusions", `${part}Rows are the labels, columns the answers. Click a mistake to read it.`, matrix(cells, shown, choose)),
    h("section.card", h("div", h("h2", "Mistakes"), heading), list),
  ];
}

function mistakeRow({ text, expected, predicted, confidence }, hooks) {
  const quoted = hooks.text ? h("button", { dir: "auto", title: "Try this text", onclick: () => hooks.text(text) }, text) : h("p", { dir: "auto" }, text);
  return h("div", quoted, h("p.soft", h("bdi", expected), " → ", h("bdi", predicted), ` · ${confidence.toFixed(2)}`));
}

function matrix(cells, shown, choose) {
  const byRow = Map.groupBy(cells, (cell) => cell.expected);
  const rows = shown.map((expected) => {
    const row = byRow.get(expected) ?? [];
    const total = row.reduce((sum, cell) => sum + cell.count, 0);
    const entries = shown.map((predicted) => {
      const cell = row.find((each) => each.predicted === predicted);
      if (!cell) return h("td");
      const title = `${expected} → ${predicted}: ${counted(cell.count, "row")}`;
      const count = cell.count < 1000 ? cell.count : `${Math.round(cell.count / 1000)}k`;
      if (expected === predicted) return h("td", { title, style: { background: tint("accent", 0.08 + (0.3 * cell.count) / total) } }, count);
      const style = { background: tint("against", 0.2 + 0.5 * Math.sqrt(cell.count / total)) };
      return h("td", h("button", { title, ariaLabel: title, ariaPressed: "false", style, onclick: (event) => choose(cell, event.target) }, count));
    });
    return h("tr", h("th", { scope: "row" }, clipped(expected)), entries);
  });
  const head = h("tr", h("th"), shown.map((label) => h("th", { scope: "col" }, clipped(label))));
  const style = { "--cell": `${Math.max(24, Math.min(48, Math.floor(400 / shown.length)))}px` };
  return h("div", { style: { "overflow-x": "auto" } }, h("table", { id: "matrix", style }, h("thead", head), h("tbody", rows)));
}

function intentsCard(views, colour, look) {
  const [tallies, words] = [views.evaluation.per_intent, views.words].map((each) => new Map(Object.entries(each)));
  const score = (intent) => tallies.get(intent)?.f1 ?? 2;
  const intents = [...new Set([...tallies.keys(), ...words.keys()])].sort((a, b) => score(a) - score(b));
  const body = h("div", { id: "intents" });
  const search = h("input.push", { type: "search", id: "find", placeholder: "Find an intent or a word", ariaLabel: "Find an intent or a word" });

  function row(intent) {
    const [tally, dot] = [tallies.get(intent), h("span.dot", { style: { background: colour(intent) } })];
    return [
      h("button.clip", { title: intent, onclick: () => look(intent) }, dot, h("bdi", intent)),
      h("span", { title: tally ? `Precision ${percent(tally.precision)}, recall ${percent(tally.recall)}` : "" }, percent(tally?.f1)),
      number(tally?.support ?? 0),
      h("div.chips", (words.get(intent) ?? []).map((word) => h("bdi.chip", word))),
    ];
  }
  search.oninput = () => {
    const wanted = search.value.trim().toLowerCase();
    const found = intents.filter((intent) => [intent, ...(words.get(intent) ?? [])].some((each) => each.toLowerCase().includes(wanted)));
    const more = found.length > INTENTS_SHOWN && h("p.soft", `Search to see the other ${number(found.length - INTENTS_SHOWN)}.`);
    fill(body, table(["Intent", "#F1", "#Rows", "Words that mark it"], found.slice(0, INTENTS_SHOWN).map(row)), more);
  };
  search.oninput();
  return h("section.card", h("div.row", h("div", h("h2", "Intents"), h("p.soft", "Weakest first.")), search), body);
}

function talliesTable(tallies) {
  const rows = Object.entries(tallies).sort(([, a], [, b]) => a.f1 - b.f1);
  return table(
    ["Slot", "#Precision", "#Recall", "#F1", "#Spans"],
    rows.map(([name, tally]) => [clipped(name), percent(tally.precision), percent(tally.recall), percent(tally.f1), number(tally.support)]),
  );
}
