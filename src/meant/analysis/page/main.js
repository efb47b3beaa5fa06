{
  const content = JSON.parse(byId("content").textContent);
  if (content.kind === "live") showLive(byId("bar"), byId("main"));
  if (content.kind === "report") showReport(content, byId("bar"), byId("main"));
  if (content.kind === "reference") showReference(content, byId("bar"), byId("main"));
}
