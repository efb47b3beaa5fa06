// A model on labelled examples. `hooks.text` and `hooks.reject` are there only beside a live model.

const INTENTS_SHOWN = 500;

function resultsView(model, views, hooks = {}) {
  const labels = [
    ...new Set([
      ...views.cells.flatMap((cell) => [cell.expected, cell.predicted]),
      ...views.map.map((point) => point.label),
    ]),
  ];
  labels.sort((a, b) => (a === OUT_OF_SCOPE) - (b === OUT_OF_SCOPE) || a.localeCompare(b));
  const colour = palette(labels);
  let focused = null;

  const onchange = () => focus(labels[picker.selectedIndex - 1]);
  const picker = h("select.push", { id: "focus", ariaLabel: "Intent to look at", onchange });
  fill(
    picker,
    h("option", "All intents"),
    labels.map((label) => h("option", label)),
  );
  const map = mapChart(
    views.map,
    colour,
    () => focused,
    (point) => focus(point?.label),
  );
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
        h(
          "div.row",
          h("div", h("h2", "Map of the examples"), h("p.soft", "Texts that read alike lie together.")),
          picker,
        ),
        map.element,
      ),
      views.trade.length > 0 && tradeCard(model, views.trade, hooks),
    ),
    confusions,
    h(
      "div.pair.wide-left",
      intentsCard(views, colour, look),
      reliability.length > 0 &&
        card(
          "Reliability",
          "On the dashed line, a confidence is the chance of being right.",
          reliabilityChart(reliability).element,
        ),
    ),
    views.evaluation.slots &&
      card("Slots", "Exact spans with the right name.", talliesTable(views.evaluation.slots.per_slot)),
  ];
}

function trainingNotice(model) {
  const expected =
    model.expected_accuracy == null ? "" : ` On new texts, expect about ${percent(model.expected_accuracy)}.`;
  return h(
    "p.notice",
    `These look like the examples that the model was trained on, so the figures flatter it.${expected}`,
  );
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
  const slider = h("input", {
    type: "range",
    id: "reject",
    ariaLabel: "reject",
    min: 0,
    max: trade.length - 1,
  });
  slider.value = Math.round((model.reject ?? 0.05) * 100);
  const [flag, figures] = [h("code"), h("div.tiles.small", { id: "traded" })];
  const drawn = tradeChart(trade, lines, () => slider.valueAsNumber);

  function show() {
    const step = trade[slider.valueAsNumber];
    slider.ariaValueText = flag.textContent = `--reject ${step.reject.toFixed(2)}`;
    fill(
      figures,
      lines.map(([figure, label, colour]) =>
        h(
          "div.tile",
          h("b", { style: { color: `var(--${colour})` } }, percent(step[figure])),
          h("span.soft", label),
        ),
      ),
    );
    drawn.chart.update();
    return step.reject;
  }
  slider.oninput = () => {
    const reject = show();
    hooks.reject?.(reject);
  };
  show();
  const note =
    model.reject == null
      ? "The model keeps its method's own rule until you give one."
      : "Turning more away makes the answers safer.";
  return card("What --reject trades", note, h("div.row", slider, flag), figures, drawn.element);
}

function intentsCard(views, colour, look) {
  const [tallies, words] = [views.evaluation.per_intent, views.words].map(
    (each) => new Map(Object.entries(each)),
  );
  const score = (intent) => tallies.get(intent)?.f1 ?? 2;
  const intents = [...new Set([...tallies.keys(), ...words.keys()])].sort((a, b) => score(a) - score(b));
  const body = h("div", { id: "intents" });
  const search = h("input.push", {
    type: "search",
    id: "find",
    placeholder: "Find an intent or a word",
    ariaLabel: "Find an intent or a word",
  });

  function row(intent) {
    const [tally, dot] = [tallies.get(intent), h("span.dot", { style: { background: colour(intent) } })];
    return [
      h("button.clip", { title: intent, onclick: () => look(intent) }, dot, h("bdi", intent)),
      h(
        "span",
        { title: tally ? `Precision ${percent(tally.precision)}, recall ${percent(tally.recall)}` : "" },
        percent(tally?.f1),
      ),
      number(tally?.support ?? 0),
      h(
        "div.chips",
        (words.get(intent) ?? []).map((word) => h("bdi.chip", word)),
      ),
    ];
  }
  search.oninput = () => {
    const wanted = search.value.trim().toLowerCase();
    const found = intents.filter((intent) =>
      [intent, ...(words.get(intent) ?? [])].some((each) => each.toLowerCase().includes(wanted)),
    );
    const more =
      found.length > INTENTS_SHOWN &&
      h("p.soft", `Search to see the other ${number(found.length - INTENTS_SHOWN)}.`);
    fill(
      body,
      table(["Intent", "#F1", "#Rows", "Words that mark it"], found.slice(0, INTENTS_SHOWN).map(row)),
      more,
    );
  };
  search.oninput();
  return h(
    "section.card",
    h("div.row", h("div", h("h2", "Intents"), h("p.soft", "Weakest first.")), search),
    body,
  );
}

function talliesTable(tallies) {
  const rows = Object.entries(tallies).sort(([, a], [, b]) => a.f1 - b.f1);
  return table(
    ["Slot", "#Precision", "#Recall", "#F1", "#Spans"],
    rows.map(([name, tally]) => [
      clipped(name),
      percent(tally.precision),
      percent(tally.recall),
      percent(tally.f1),
      number(tally.support),
    ]),
  );
}
