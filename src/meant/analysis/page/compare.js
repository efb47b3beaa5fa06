const COMPARED_SHARES = [
  ["accuracy", "Accuracy"],
  ["closed_set_accuracy", "Ranked first"],
  ["macro_f1", "Macro F1"],
  ["rejected", "In scope rejected"],
  ["out_of_scope_recall", "Out of scope caught"],
  ["out_of_scope_precision", "Out-of-scope precision"],
  ["slot_f1", "Slot F1"],
];

function comparisonView({ results, choice, reason, judged_by, training_rows, test_rows, trained_on }) {
  const finished = results.filter((result) => !result.error);
  const failures = results.map(
    (result) => result.error && h("p.notice", `${result.method} failed. ${result.error}`),
  );
  if (!choice) return failures;
  const shares = COMPARED_SHARES.filter(([figure]) => finished.some((result) => result[figure] != null));
  const row = (result) => [
    h(result.method === choice ? "b" : "span", clipped(result.method)),
    ...shares.map(([figure]) => [
      percent(result[figure]),
      h("small", result.intervals[figure]?.map((end) => number(end * 100)).join(" to ") ?? "\u00a0"),
    ]),
    `${number(result.training_seconds, 1)} s`,
    number(result.texts_per_second, result.texts_per_second < 10 ? 1 : 0),
    `${number(result.milliseconds_a_text, 2)} ms`,
    `${number(result.size_bytes / 1e6, 1)} MB`,
  ];
  const judged = judged_by === "accuracy" ? "Accuracy" : "Right intent ranked first";
  const drawn = chart(judged, () =>
    methodsConfig(finished, judged_by, `${judged}, with its 95% interval`, choice),
  );
  drawn.style.height = `${70 + 36 * finished.length}px`;
  return [
    h(
      "section.card",
      { id: "comparison" },
      h(
        "div",
        h("p", { id: "intent" }, `Choose ${choice}`),
        h("p", reason),
        h(
          "p.soft",
          `Trained on ${rowsOf(training_rows, trained_on)}, and tested on ${number(test_rows)} others.`,
        ),
      ),
      drawn,
      table(
        [
          "Method",
          ...shares.map(([, label]) => `#${label}`),
          "#Training",
          "#Texts a second",
          "#One text",
          "#Size",
        ],
        finished.map(row),
      ),
      h(
        "p.soft",
        "Ranked first counts in-scope rows only, and takes a rejected row as right if its intent came first.",
      ),
    ),
    failures,
  ];
}
