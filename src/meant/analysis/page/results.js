// A model on labelled examples. Every figure and list here is drawn from one evaluation: `shownFigures`.

const isLive = () => state.server != null;

/** Those at the slider's share. Until they arrive, the ones before stay, dimmed and under their own share. */
const shownFigures = (views) => (state.reject != null && state.figures.value) || views;

function resultsView(model, views, data) {
  const isUnfit = views.unknown.rows > views.rows.filter((row) => row.label !== OUT_OF_SCOPE).length / 2;
  const anyway = action("Show the figures anyway", () => update({ showsUnfit: true }));
  return region(
    h("div.stack"),
    () => [isUnfit && !state.showsUnfit],
    (isHeld) => [
      views.unknown.rows > 0 && notice(unknownIntentsNote(model, views), " ", isHeld && anyway),
      !isHeld && [views.is_flattered && notice(trainedOnNote(model, views)), resultCards(model, views, data)],
    ],
  );
}

function unknownIntentsNote({ name }, { unknown, rows }) {
  const lacked = `${counted(unknown.intents.length, "intent")} of this data (${listed(unknown.intents)})`;
  return `${name} lacks ${lacked}, so it cannot be right on ${number(unknown.rows)} of the ${counted(rows.length, "row")}.`;
}

function trainedOnNote({ expected_accuracy, encoder }, { trained_on, rows }) {
  const some = trained_on === rows.length ? "all" : `${encoder ? "" : "about "}${number(trained_on)}`;
  const expected =
    expected_accuracy == null ? "" : ` On new in-scope texts, expect about ${percent(expected_accuracy)}.`;
  return `The model was trained on ${some} of these ${counted(rows.length, "row")}, so the figures are too high.${expected}`;
}

function resultCards(model, views, data) {
  const labels = [
    ...new Set([...views.rows, ...views.map].map((row) => row.label).concat(model.intents, OUT_OF_SCOPE)),
  ];
  labels.sort((a, b) => (a === OUT_OF_SCOPE) - (b === OUT_OF_SCOPE) || a.localeCompare(b));
  const colour = palette(labels);
  const following = (element, render) =>
    bound(
      region(element, () => [shownFigures(views)], render),
      () => ({ ariaBusy: `${state.figures.busy}` }),
    );
  return [
    h(
      "section.card",
      following(h("div.stack.dimmed"), (figures) => headlines(figures, views, data)),
      views.trade.length > 0 && rejectControl(model, views),
    ),
    h("div.row.toolbar", searchBox(), intentPicker(labels)),
    following(h("div.stack.dimmed"), (figures) => {
      const { reliability } = figures.evaluation;
      const slots = figures.evaluation.slots ?? views.evaluation.slots;
      return [
        h(
          "div.pair.wide-left",
          intentsCard(figures.evaluation.per_intent, views.words, colour),
          reliability.length > 0 && reliabilityCard(reliability),
        ),
        mistakeCards(views.rows, figures.mistakes, labels),
        slots && slotCards(slots),
      ];
    }),
    views.map.length > 0 && mapCard(views.map, colour),
  ];
}

function headlines({ evaluation, answers_right, reject }, views, data) {
  const shares = [
    ["Accuracy", evaluation.accuracy],
    ["Answers that are right", answers_right],
    ["Out of scope caught", evaluation.out_of_scope?.recall],
    ["In scope rejected", evaluation.rejected],
    ["Macro F1", evaluation.macro_f1],
    ["Slot F1", views.evaluation.slots && (evaluation.slots ?? views.evaluation.slots).f1],
    ["Text read", evaluation.share_read],
    ...Object.entries(evaluation.questions ?? {}),
  ];
  const nulls = evaluation.out_of_scope?.support;
  const title = rowsOf(evaluation.examples, data);
  const notes = [
    nulls && `${number(nulls)} of them are out of scope.`,
    evaluation.closed_set_accuracy != null &&
      `The right intent is ranked first for ${percent(evaluation.closed_set_accuracy)} of the in-scope rows, rejected or not.`,
    views.trained_on == null && "This model cannot tell whether it was trained on these rows.",
  ];
  return [
    heading(`${title}${reject == null ? "" : `, at --reject ${reject}`}`, notes.filter(Boolean).join(" ")),
    h(
      "div.tiles",
      { id: "figures" },
      shares.map(([label, share]) => share != null && tile(label, percent(share))),
      evaluation.calibration_error != null &&
        tile("Calibration error", evaluation.calibration_error.toFixed(3)),
    ),
  ];
}

function searchBox() {
  const label = "Find an intent or a word";
  const oninput = () => update({ search: box.value });
  const box = h("input", {
    type: "search",
    id: "find",
    placeholder: "Search ( / )",
    ariaLabel: label,
    oninput,
  });
  box.value = state.search;
  onKey((event) => event.key === "/" && (() => box.focus()));
  return box;
}

const isFound = (...texts) =>
  texts.some((text) => text.toLowerCase().includes(state.search.trim().toLowerCase()));

function intentPicker(labels) {
  const onchange = () => update({ intent: labels[picker.selectedIndex - 1] ?? null });
  const picker = h(
    "select",
    { id: "focus", ariaLabel: "Intent to look at", onchange },
    ["All intents", ...labels].map((label) => h("option", label)),
  );
  watch(
    () => [state.intent],
    () => update({ pair: null }),
  );
  return bound(picker, () => ({ selectedIndex: labels.indexOf(state.intent) + 1 }));
}

/** An F1 needs rows to be measured on, so an intent with none comes last and has no figure. */
function intentsCard(perIntent, markingWords, colour) {
  const [tallies, words] = [perIntent, markingWords].map((each) => new Map(Object.entries(each)));
  const f1 = (intent) => (tallies.get(intent)?.support ? tallies.get(intent).f1 : null);
  const rows = (intent) => tallies.get(intent)?.support ?? 0;
  const intents = [...new Set([...tallies.keys(), ...words.keys()])].filter((name) => name !== OUT_OF_SCOPE);
  intents.sort((a, b) => (f1(a) ?? 2) - (f1(b) ?? 2) || rows(b) - rows(a));

  function cells(intent) {
    const [tally, dot] = [tallies.get(intent), h("span.dot", { style: { background: colour(intent) } })];
    const title = rows(intent)
      ? `Precision ${percent(tally.precision)}, recall ${percent(tally.recall)}`
      : "";
    return [
      toggle("intent", intent, { className: "clip", title: intent }, dot, h("bdi", intent)),
      h("span", { title }, percent(f1(intent))),
      number(rows(intent)),
      h(
        "div.chips.whole",
        (words.get(intent) ?? []).map((word) => h("bdi.chip", word)),
      ),
    ];
  }
  const found = () => intents.filter((intent) => isFound(intent, ...(words.get(intent) ?? [])));
  return card(
    "Intents",
    "Weakest first. Choose one to see its mistakes.",
    region(
      h("div", { id: "intents" }),
      () => [state.search, state.isDark],
      () => table(["Intent", "#F1", "#Rows", "Words that mark it"], found(), cells),
    ),
  );
}

function reliabilityCard(bins) {
  const answers = bins.reduce((sum, bin) => sum + bin.count, 0);
  return card(
    "Reliability",
    `${counted(answers, "answer")}, where one to an out-of-scope row is wrong. On the dashed line, a confidence is the chance of being right.`,
    chart("Accuracy against confidence", () => reliabilityConfig(bins)),
  );
}
