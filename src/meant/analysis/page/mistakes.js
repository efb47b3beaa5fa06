// The mistakes in intents and in slots: ranked pairs, a confusion matrix, and the rows themselves.

const MATRIX_SIZE = 24;

const pairKey = ({ expected, predicted }) => JSON.stringify([expected, predicted]);
const arrow = ({ expected, predicted }) => [h("bdi", expected), " → ", h("bdi", predicted)];

function mistakeCards(rows, wrongAnswers, labels) {
  const all = wrongAnswers.map(([row, predicted, confidence]) => {
    const { text, label: expected, place } = rows[row];
    return { text, expected, predicted, confidence, place };
  });
  const totals = Map.groupBy(rows, (row) => row.label);
  const render = (intent) => {
    const mistakes = all.filter(
      (each) =>
        (!intent || each.expected === intent || each.predicted === intent) &&
        isFound(each.text, each.expected, each.predicted),
    );
    const pairs = pairsOf(mistakes);
    const chosen = (key) =>
      mistakesCard(pairs.find((pair) => pair.key === key)?.mistakes ?? mistakes, intent);
    return [
      h(
        "div.pair",
        pairs.length > 0 && pairsCard(pairs),
        region(h("section.card"), () => [state.pair], chosen),
      ),
      pairs.length > 0 && matrixCard(pairsOf(all), mostConfused(pairs, labels, totals), totals),
    ];
  };
  return region(h("div.stack"), () => [state.intent, state.search], render);
}

/** The confusions, commonest first. */
function pairsOf(mistakes) {
  return [...Map.groupBy(mistakes, pairKey)]
    .map(([key, each]) => ({ key, expected: each[0].expected, predicted: each[0].predicted, mistakes: each }))
    .sort((a, b) => b.mistakes.length - a.mistakes.length);
}

function pairsCard(pairs) {
  const cells = (pair) => [toggle("pair", pair.key, {}, arrow(pair)), number(pair.mistakes.length)];
  return card(
    "Confusions",
    "The commonest first. Choose one to read its rows.",
    h("div", { id: "pairs" }, table(["Label → answer", "#Rows"], pairs, cells)),
  );
}

function mistakesCard(mistakes, intent) {
  const about = `${intent ? ` with ${intent}` : ""}${state.search.trim() ? " that the search finds" : ""}`;
  const file = downloadTable(
    "mistakes.csv",
    ["text", "intent", "answer", "answer_confidence", "place"],
    mistakes,
    (each) => [each.text, each.expected, each.predicted, each.confidence, each.place],
  );
  const row = (each) =>
    h(
      "div",
      quoted(each.text),
      h("p.soft", arrow(each), ` · ${each.confidence.toFixed(2)}`, placeNote(each)),
    );
  return [
    h(
      "div.row.spread",
      heading("Mistakes", `${counted(mistakes.length, "row")}${about}, most confident first.`),
      file,
    ),
    list("mistakes", mistakes, row),
  ];
}

const placeNote = ({ place }) => place && ` · ${place.split(/[\\/]/).pop()}`;

/** A long text is shown cut short, and tried whole. */
const quoted = (text) =>
  isLive()
    ? h("button", { dir: "auto", title: "Try this text", onclick: () => tryText(text) }, shortened(text))
    : h("p", { dir: "auto" }, shortened(text));

/** All labels if they fit. Or else those in the most mistakes, and then those of the commonest confusions. */
function mostConfused(pairs, labels, totals) {
  const counts = new Map(state.intent || state.search ? [] : [...totals.keys()].map((label) => [label, 0]));
  for (const { expected, predicted, mistakes } of pairs)
    for (const label of [expected, predicted]) counts.set(label, (counts.get(label) ?? 0) + mistakes.length);
  const worst = [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a));
  const paired = pairs.flatMap((pair) => [pair.expected, pair.predicted]);
  const kept = [...new Set([...worst.slice(0, MATRIX_SIZE / 2), ...paired, ...worst])].slice(0, MATRIX_SIZE);
  return { shown: kept.sort((a, b) => labels.indexOf(a) - labels.indexOf(b)), of: counts.size };
}

function matrixCard(pairs, { shown, of }, totals) {
  const byRow = Map.groupBy(pairs, (pair) => pair.expected);
  const rows = shown.map((expected) => {
    const [wrong, total] = [byRow.get(expected) ?? [], totals.get(expected)?.length ?? 0];
    const right = total - wrong.reduce((sum, pair) => sum + pair.mistakes.length, 0);
    const cells = shown.map((predicted) => {
      const pair = wrong.find((each) => each.predicted === predicted);
      const count = expected === predicted ? right : pair?.mistakes.length;
      if (!count) return h("td");
      const title = `${expected} → ${predicted}: ${counted(count, "row")}`;
      const text = count < 1000 ? count : `${Math.round(count / 1000)}k`;
      if (!pair)
        return h("td", { title, style: { background: tint("accent", 0.08 + (0.3 * count) / total) } }, text);
      const style = { background: tint("against", 0.2 + 0.5 * Math.sqrt(count / total)) };
      const button = toggle("pair", pair.key, { title, ariaLabel: title, style }, text);
      button.addEventListener("click", () =>
        byId("mistakes").closest(".card").scrollIntoView({ block: "nearest" }),
      );
      return h("td", button);
    });
    return h("tr", h("th", { scope: "row" }, clipped(expected)), cells);
  });
  const head = h(
    "tr",
    h("th"),
    shown.map((label) => h("th", { scope: "col" }, clipped(label))),
  );
  const style = { "--cell": `${Math.max(26, Math.min(40, Math.floor(400 / shown.length)))}px` };
  const some =
    shown.length < of
      ? ` It shows ${shown.length} of ${of} labels: those with the most mistakes or the commonest confusions.`
      : "";
  return card(
    "Confusion matrix",
    `Rows are the labels, and columns the answers.${some}`,
    oneTabStop(h("div.sideways", h("table", { id: "matrix", style }, h("thead", head), h("tbody", rows)))),
  );
}

function slotCards({ per_slot, mistakes: all }) {
  const tallies = Object.entries(per_slot).sort(([, a], [, b]) => !a.support - !b.support || a.f1 - b.f1);
  const cells = ([name, { precision, recall, f1, support }]) => [
    toggle("slot", name, { className: "clip", title: name }, name),
    percent(precision),
    ...[recall, f1].map((share) => percent(support ? share : null)),
    number(support),
  ];
  const span = (each) =>
    each
      ? `${each.name}${each.role ? `/${each.role}` : ""} "${each.text}"${each.parsed ? ` = ${parsedValue(each.parsed)}` : ""}`
      : "nothing";
  const row = (each) =>
    h(
      "div",
      quoted(each.text),
      h(
        "p.soft",
        h("b", each.kind.replace("-", " ")),
        ": ",
        arrow({ expected: span(each.expected), predicted: span(each.found) }),
        placeNote(each),
      ),
    );
  function mistakesOf(slot) {
    const mistakes = all.filter((each) => {
      const names = [each.expected, each.found].filter(Boolean).map((one) => one.name);
      return (!slot || names.includes(slot)) && isFound(each.text, ...names);
    });
    const file = downloadTable(
      "slot-mistakes.csv",
      ["text", "kind", "expected", "found", "place"],
      mistakes,
      (each) => [each.text, each.kind, span(each.expected), span(each.found), each.place],
    );
    const note = `${counted(mistakes.length, "mistake")}${slot ? ` with ${slot}` : ""}: the label, then the answer.`;
    return [h("div.row.spread", heading("Slot mistakes", note), file), list("slot-mistakes", mistakes, row)];
  }
  return h(
    "div.pair",
    card(
      "Slots",
      "Weakest first, on exact spans with the right name. Choose one to see its mistakes.",
      h(
        "div",
        { id: "slot-figures" },
        table(["Slot", "#Precision", "#Recall", "#F1", "#Spans"], tallies, cells),
      ),
    ),
    region(h("section.card"), () => [state.slot, state.search], mistakesOf),
  );
}
