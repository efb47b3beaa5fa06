// The slider for the share to reject, what each share trades, and the commands that apply one.

const TRADE_LINES = [
  ["accuracy", "Accuracy", "ink"],
  ["answers_right", "Answers that are right", "accent"],
  ["caught", "Out of scope caught", "slot"],
  ["rejected", "In scope rejected", "against"],
];

function rejectControl(model, views) {
  const { trade, most_accurate: best, reject: own } = views;
  const offered = isLive() ? trade : views.steps;
  // A method's own rule is a stop too, before the shares.
  const stops = [...new Set([own, ...offered.map((step) => step.reject)])].sort(
    (a, b) => (a ?? -1) - (b ?? -1),
  );
  const share = () => state.reject ?? own;
  const choose = (reject) => update({ reject: reject === own ? null : reject });
  const flag = () => (share() == null ? "the method's own rule" : `--reject ${share()}`);

  const slider = h("input", {
    type: "range",
    id: "reject",
    ariaLabel: "Share to reject",
    max: stops.length - 1,
  });
  slider.oninput = () => choose(stops[slider.valueAsNumber]);
  bound(slider, () => ({ value: stops.indexOf(share()), ariaValueText: flag() }));
  const jump = (id, label, reject) =>
    bound(
      action(label, () => choose(reject), { id }),
      () => ({ ariaPressed: `${share() === reject}` }),
    );

  const lines = TRADE_LINES.filter(([figure]) => trade.some((step) => step[figure] != null));
  const key = ([, label, colour]) =>
    h("span", h("span.dot", { style: { background: `var(--${colour})` } }), label);
  const hasNulls = views.evaluation.out_of_scope != null;
  return h(
    "div.pair.rule",
    h(
      "div.stack.top",
      heading("The share to reject", "Rejecting more in-scope texts catches more out-of-scope ones."),
      h(
        "div.row",
        slider,
        bound(h("code", { id: "share" }), () => ({ textContent: flag() })),
      ),
      h(
        "div.row",
        jump("own", `${isLive() ? "As served" : "As evaluated"}${own == null ? "" : `: ${own}`}`, own),
        hasNulls && jump("best", `Most accurate on these rows: ${best}`, best),
      ),
      !hasNulls &&
        h("p.soft", "No row here is out of scope, so these figures show only what rejecting costs."),
      region(
        h("div.stack"),
        () => [state.reject, state.figures.error],
        (reject, error) => reject != null && (error ? notice(error.message) : rejectCommands(model, reject)),
      ),
    ),
    h(
      "div.stack",
      chart(
        "What each share to reject gives",
        () => tradeConfig(trade, lines, share()),
        () => [share()],
      ),
      h("p.row.soft", lines.map(key)),
    ),
  );
}

function rejectCommands({ name, method }, reject) {
  const folder = isLive() && /^\w[\w.-]*$/.test(name) ? name : "MODEL";
  const commands = [
    "# To apply this share to the model as it is:",
    `meant serve ${folder} --reject ${reject}`,
    "# To keep it in the model, add it to the command that trains:",
    `meant train DATA -o ${folder}${method === "fast" ? "" : ` --method ${method}`} --reject ${reject}`,
  ];
  const estimated =
    "These figures reuse one scoring of the rows. meant evaluate --reject may differ on a few.";
  return [h("pre", { id: "commands" }, commands.join("\n")), !isLive() && h("p.soft", estimated)];
}
