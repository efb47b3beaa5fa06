const MATRIX_SIZE = 18;
const MISTAKES_SHOWN = 200;

/** With many intents, the matrix keeps those of the commonest mistakes. */
function confusionCards(cells, labels, focused, hooks) {
  const wrong = cells.filter(
    (cell) =>
      cell.expected !== cell.predicted &&
      (!focused || cell.expected === focused || cell.predicted === focused),
  );
  const wanted = new Set([
    ...(focused ? [focused] : []),
    ...wrong.flatMap((cell) => [cell.expected, cell.predicted]),
    ...(focused ? [] : labels),
  ]);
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
    fill(
      list,
      rows.map((row) => mistakeRow(row, hooks)),
    ).scrollTop = 0;
  }
  choose(null, null);

  const part =
    shown.length < labels.length ? `${shown.length} of ${labels.length} labels, the most confused. ` : "";
  return [
    card(
      "Confusions",
      `${part}Rows are the labels, columns the answers. Click a mistake to read it.`,
      matrix(cells, shown, choose),
    ),
    h("section.card", h("div", h("h2", "Mistakes"), heading), list),
  ];
}

function mistakeRow({ text, expected, predicted, confidence }, hooks) {
  const quoted = hooks.text
    ? h("button", { dir: "auto", title: "Try this text", onclick: () => hooks.text(text) }, text)
    : h("p", { dir: "auto" }, text);
  return h(
    "div",
    quoted,
    h("p.soft", h("bdi", expected), " → ", h("bdi", predicted), ` · ${confidence.toFixed(2)}`),
  );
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
      if (expected === predicted)
        return h(
          "td",
          { title, style: { background: tint("accent", 0.08 + (0.3 * cell.count) / total) } },
          count,
        );
      const style = { background: tint("against", 0.2 + 0.5 * Math.sqrt(cell.count / total)) };
      return h(
        "td",
        h(
          "button",
          {
            title,
            ariaLabel: title,
            ariaPressed: "false",
            style,
            onclick: (event) => choose(cell, event.target),
          },
          count,
        ),
      );
    });
    return h("tr", h("th", { scope: "row" }, clipped(expected)), entries);
  });
  const head = h(
    "tr",
    h("th"),
    shown.map((label) => h("th", { scope: "col" }, clipped(label))),
  );
  const style = { "--cell": `${Math.max(24, Math.min(48, Math.floor(400 / shown.length)))}px` };
  return h(
    "div",
    { style: { "overflow-x": "auto" } },
    h("table", { id: "matrix", style }, h("thead", head), h("tbody", rows)),
  );
}
