// A report: the workbench's results, with the figures for each stop of the slider inside the file.

function showReport({ models, comparison, data, date }, bar, main) {
  update({ models, modelName: comparison?.choice });
  resetChoicesWithTheModel();
  watch(
    () => [currentModel(), state.reject],
    (model, reject) => {
      const value = model?.views.steps.find((step) => step.reject === reject);
      update({ figures: { ...NOT_LOADED, value } });
    },
  );
  const title = comparison ? "Comparison of methods" : `Evaluation of ${models[0].name}`;
  document.title = `${title}, ${date}`;
  const source = data.length ? data.join(", ") : "data given in Python";
  bar.append(h("b", title), h("span.soft", { id: "source" }, `${source} · ${date}`));
  const results = (model) =>
    model && [h("div.row", modelPicker(models), modelFacts(model)), resultsView(model, model.views, data)];
  fill(
    main,
    comparison && comparisonView(comparison),
    region(h("div.stack"), () => [currentModel()], results),
  );
}
