function showReport({ models, comparison }, bar, main) {
  const [facts, results] = [h("span.soft"), h("div.stack")];
  function choose(model) {
    facts.textContent = modelFacts(model);
    dropCharts(results);
    fill(results, resultsView(model, model.views));
  }
  const heading = models.length ? [modelPicker(models, choose), facts] : [];
  bar.append(...(comparison ? [h("b", "Comparison of methods")] : heading));
  fill(main, comparison && [comparisonView(comparison), h("div.row", heading)], results);
  if (models.length) choose(models[0]);
}

{
  const [bar, main] = ["bar", "main"].map((id) => document.getElementById(id));
  const content = JSON.parse(document.getElementById("content").textContent);
  if (content.kind === "live") showLive(bar, main);
  if (content.kind === "report") showReport(content, bar, main);
  if (content.kind === "reference") {
    bar.append(
      h("b", "HTTP API"),
      h("a.push", { href: `openapi.json${location.search}` }, "openapi.json"),
      h("a", { href: "." }, "Workbench"),
    );
    fill(main, referenceView(content.openapi));
  }
}
