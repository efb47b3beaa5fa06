// The workbench: its header, its tabs, and what each tab asks of the server.

const TABS = {
  test: { title: "Test", view: () => testTab(), isOffered: () => true },
  inbox: { title: "Inbox", view: () => inboxTab(), isOffered: (server) => server.traffic.length > 0 },
  groups: { title: "Groups", view: () => groupsTab(), isOffered: (server) => server.traffic.length > 0 },
  retrain: { title: "Retrain", view: () => retrainTab(), isOffered: (server) => Boolean(server.save_to) },
};

const offeredTabs = () =>
  Object.keys(TABS).filter((name) => state.server && TABS[name].isOffered(state.server));

function showLive(bar, main) {
  takeTokenFromAddress();
  const followAddress = () =>
    update({ tab: offeredTabs().find((name) => location.hash === `#${name}`) ?? "test" });
  addEventListener("hashchange", followAddress);
  watch(() => [offeredTabs().join()], followAddress);
  resetChoicesWithTheModel();
  loadAnswers();
  loadResults();
  loadLabelling();

  const isOpen = () => state.connection !== "locked" && state.server != null;
  bar.append(
    region(
      h("div.contents"),
      () => [isOpen(), state.models, state.tab, currentModel(), offeredTabs().join()],
      (open) => open && header(),
    ),
  );
  fill(
    main,
    region(h("div.stack.alerts", { role: "alert" }), () => [state.connection, state.refusal], alerts),
    region(
      h("div.stack"),
      () => [state.connection === "locked", isOpen(), state.tab],
      (isLocked, open, tab) => (isLocked ? tokenForm() : open && TABS[tab].view()),
    ),
  );
  followServer();
}

function header() {
  const link = (name) =>
    h(
      "a",
      { id: `to-${name}`, href: `#${name}`, ariaCurrent: name === state.tab ? "page" : null },
      TABS[name].title,
    );
  return [
    offeredTabs().length > 1 && h("nav", offeredTabs().map(link)),
    modelPicker(state.tab === "test" ? state.models : [currentModel()]),
    modelFacts(currentModel()),
    h("a.push", { href: "docs" }, "HTTP API"),
  ];
}

function alerts(connection, refusal) {
  return [
    connection === "lost" && notice("The server does not answer. The page will go on when it is back."),
    refusal &&
      notice(
        refusal,
        " ",
        action("Dismiss", () => update({ refusal: null })),
      ),
  ];
}

function loadResults() {
  const wanted = () => state.tab === "test" && currentModel()?.has_data && maySendData();
  const get = (path, signal, query) =>
    call(path, { query: { model: currentModel().name, ...query }, model: currentModel(), signal });
  remote("views", {
    subject: modelAndServer,
    request: () => (wanted() ? [] : null),
    load: (signal) => get("views", signal),
  });
  remote("figures", {
    subject: modelAndServer,
    request: () => (wanted() && state.reject != null ? [state.reject] : null),
    load: (signal, reject) => get("workbench/figures", signal, { reject }),
    pause: () => 150,
  });
}

function testTab() {
  const results = (model) =>
    model.has_data
      ? whenLoaded("views", "Scoring the examples…", (views) => resultsView(model, views, state.server.data))
      : intentList(model);
  return [answerCard(), region(h("div.stack"), () => [currentModel()], results)];
}

function intentList(model) {
  return card(
    "Intents",
    "Start the server with --data FILE to see the model's mistakes, or with --traffic FILE to label real texts.",
    h(
      "div.chips.scroll",
      model.intents.map((intent) => h("bdi.chip", intent)),
    ),
  );
}
