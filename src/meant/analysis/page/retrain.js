// Retraining: start it, read what the new model fixes and breaks, and choose whether to serve it.

const VERDICTS = { better: "Better", worse: "Worse", unclear: "No clear difference", same: "No difference" };
const COMPARED_FIGURES = {
  accuracy: "Accuracy",
  out_of_scope_recall: "Out of scope caught",
  macro_f1: "Macro F1",
  slot_f1: "Slot F1",
};

async function command(path, body = {}) {
  const refusal = await call(path, { body }).then(
    () => null,
    (error) => error.message,
  );
  update({ refusal });
  await readStatus();
}

function retrainTab() {
  undoOnKey();
  remote("trial", {
    subject: () => [state.server.retraining.candidate, state.server.instance],
    request: () => (state.server.retraining.candidate ? [] : null),
    load: (signal) => call("workbench/retraining", { signal }),
  });
  return [
    region(
      h("section.card", { id: "retraining" }),
      () => [state.server.retraining, currentModel()],
      retrainControls,
    ),
    region(
      h("div.stack", { id: "trial" }),
      () => [state.trial.value, state.trial.error],
      (trial, error) => (error ? notice(error.message) : trial && trialView(trial)),
    ),
    savedCard(),
  ];
}

function retrainControls({ data, is_running, error, kept_in }, model) {
  const title = `Retrain ${model.name}`;
  if (!data.length) {
    const note =
      "To retrain here, start the server with --train FILE, naming the data that the model was trained on.";
    return [heading(title, note), h("pre", `meant train DATA ${state.server.save_to} -o ${model.name}`)];
  }
  const start = action("Retrain", () => command("workbench/retraining"), {
    id: "retrain",
    className: "action primary",
  });
  bound(start, () => ({ disabled: is_running || state.pending.length > 0 }));
  const note = `It learns ${listed(data)} and your labels, with the same method and settings. The served model stays until you replace it.`;
  return [
    heading(title, note + (model.remote ? " Comparing the two sends texts to the model's endpoint." : "")),
    h("div.row", start, is_running && working("Training and comparing…"), savingLine(), undoButton()),
    error && notice(error),
    kept_in &&
      h("p", { id: "adopted" }, `The new model is being served. The one before it is kept in ${kept_in}.`),
  ];
}

function trialView(trial) {
  const { id, changes, basis, notes, traffic } = trial;
  const isOutdated = () => trial.old_id !== currentModel().id;
  const adopt = action("Serve the new model", () => command("workbench/adopt", { id }), { id: "adopt" });
  bound(adopt, () => ({ disabled: isOutdated() }));
  const remark = (select, text) =>
    region(
      h("div.stack"),
      () => [select()],
      (applies) => applies && notice(text),
    );
  const figure = ([name, label]) =>
    changes.new[name] != null &&
    tile(label, [h("span.was", `${percent(changes.old[name])} → `), percent(changes.new[name])]);
  return [
    h(
      "section.card",
      h(
        "div",
        h(
          `p.outcome.${changes?.verdict ?? "unclear"}`,
          { id: "verdict" },
          VERDICTS[changes?.verdict] ?? "Not measured",
        ),
        h("p", changes?.reason),
        h("p.soft", { id: "basis" }, basis),
      ),
      changes && h("div.tiles.wide", Object.entries(COMPARED_FIGURES).map(figure)),
      h("p.soft", "The new model: ", modelFacts(trial.model)),
      notes.map((note) => notice(note)),
      trial.warnings.map((warning) => h("p.soft", `Warning: ${warning}`)),
      remark(isOutdated, "The served model has changed since this comparison. Retrain to compare with it."),
      remark(
        () => state.server.retraining.has_other_labels,
        "The labels have changed since this model was trained.",
      ),
      h(
        "div.row",
        adopt,
        action("Discard it", () => command("workbench/discard"), { id: "discard" }),
      ),
    ),
    changes && [
      changeCards("Intents", changes.intents),
      changes.slots && changeCards("Slots", changes.slots),
    ],
    traffic.rows > 0 &&
      card(
        "Answers that change in the traffic",
        `${number(traffic.changed.length)} of ${counted(traffic.rows, "unlabelled text")}. Read some to judge which model is right.`,
        list("changed", traffic.changed, changeRow),
      ),
  ];
}

function changeRow({ text, expected, old, new: fresh }) {
  const label = expected !== undefined && ` · labelled ${labelOf(expected)}`;
  return h(
    "div",
    h("p", { dir: "auto" }, shortened(text)),
    h("p.soft", arrow({ expected: labelOf(old), predicted: labelOf(fresh) }), label),
  );
}

function changeCards(subject, difference) {
  const side = (outcome) =>
    card(
      `${subject} ${outcome}: ${counted(difference[outcome].length, "row")}`,
      "The old answer, then the new one.",
      list(`${subject.toLowerCase()}-${outcome}`, difference[outcome], changeRow),
    );
  return (
    difference.fixed.length + difference.broken.length > 0 && h("div.pair", side("broken"), side("fixed"))
  );
}
