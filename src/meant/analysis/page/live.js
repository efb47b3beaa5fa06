// The workbench: a text box on a served model, above that model's results on --data.

const WORDS_MARKED = 40;
const PAUSE_MS = { local: 25, llm: 700 };

class NeedsToken extends Error {}

async function call(path, body) {
  const token = sessionStorage.getItem("token");
  const request = { method: body ? "POST" : "GET", body: body && JSON.stringify(body) };
  // A header can hold only Latin-1, so any other token goes in the query.
  if (token && /[^ -~]/.test(token))
    path += `${path.includes("?") ? "&" : "?"}token=${encodeURIComponent(token)}`;
  else if (token) request.headers = { Authorization: `Bearer ${token}` };
  const response = await fetch(path, request).catch(() => {
    throw new Error("The server does not answer.");
  });
  const reply = await response.json();
  if (!response.ok) throw new (response.status === 401 ? NeedsToken : Error)(reply.detail);
  return reply;
}

async function showLive(bar, main) {
  const query = new URLSearchParams(location.search);
  if (query.has("token")) {
    sessionStorage.setItem("token", query.get("token"));
    history.replaceState(null, "", location.pathname);
  }
  let models;
  try {
    models = await call("models");
  } catch (error) {
    return fill(
      main,
      error instanceof NeedsToken ? tokenForm(() => showLive(bar, main)) : h("p.notice", error.message),
    );
  }

  const [facts, answer, results] = [
    h("span.soft"),
    h("div", { id: "answer", ariaLive: "polite" }),
    h("div.stack"),
  ];
  const box = h("textarea", {
    id: "text",
    rows: 1,
    dir: "auto",
    placeholder: "Type what a user might say",
    ariaLabel: "Text",
    spellcheck: false,
  });
  const state = { model: null, reject: null, asking: false, stale: false, timer: 0 };

  // One question is in flight at a time, and the latest text is always asked last.
  async function ask() {
    state.stale = state.asking;
    if (state.asking) return;
    state.asking = true;
    const [body, stops] = [
      { text: box.value, model: state.model.name, reject: state.reject },
      state.model.early,
    ];
    try {
      const replies =
        body.text.trim() &&
        (await Promise.all([
          call("explain", { ...body, top: 5 }),
          stops && call("predict", { ...body, early: true }),
        ]));
      fill(answer, replies ? answerView(...replies) : null);
    } catch (error) {
      fill(answer, h("p.notice", error.message));
    }
    answer.hidden = !answer.firstChild;
    state.asking = false;
    if (state.stale) ask();
  }
  function askSoon() {
    clearTimeout(state.timer);
    state.timer = setTimeout(ask, PAUSE_MS[state.model.method] ?? PAUSE_MS.local);
  }
  const hooks = {
    text(text) {
      box.value = text;
      scrollTo({ top: 0, behavior: "smooth" });
      ask();
    },
    reject(share) {
      state.reject = share;
      askSoon();
    },
  };

  async function showResults(model) {
    fill(results, h("p.soft", "Scoring the examples…"));
    const views = await call(`views?model=${encodeURIComponent(model.name)}`).catch((error) => error);
    if (model === state.model)
      fill(results, views instanceof Error ? h("p.notice", views.message) : resultsView(model, views, hooks));
  }
  function choose(model) {
    Object.assign(state, { model, reject: null });
    facts.textContent = modelFacts(model);
    ask();
    dropCharts(results);
    if (!model.has_data) fill(results, intentList(model));
    else if (model.method !== "llm") showResults(model);
    else
      fill(
        results,
        h(
          "p",
          h(
            "button.chip",
            { onclick: () => showResults(model) },
            "Send every example to the model's endpoint, and show the results",
          ),
        ),
      );
  }

  box.oninput = askSoon;
  const token = sessionStorage.getItem("token");
  bar.append(
    modelPicker(models, choose),
    facts,
    h("a.push", { href: token ? `docs?token=${encodeURIComponent(token)}` : "docs" }, "HTTP API"),
  );
  fill(main, h("section.card", box, answer), results);
  choose(models[0]);
  box.focus();
}

function tokenForm(retry) {
  const field = h("input", { type: "password", id: "token", ariaLabel: "Token", autofocus: true });
  function onsubmit(event) {
    event.preventDefault();
    sessionStorage.setItem("token", field.value);
    retry();
  }
  const note = sessionStorage.getItem("token") ? "That token was refused." : "It is kept in this tab only.";
  return card(
    "This server needs its token",
    note,
    h("form.row", { onsubmit }, field, h("button.chip", "Open")),
  );
}

function intentList(model) {
  const note =
    "Start the server with --data FILE to see a map of the examples, the mistakes, and what --reject trades.";
  return card(
    "Intents",
    note,
    h(
      "div.chips.scroll",
      model.intents.map((intent) => h("bdi.chip", intent)),
    ),
  );
}

function answerView(result, early) {
  const { intent, closest, ranking, nearest } = result;
  const reading = early || result;
  const limit = closest?.answered_below ? `under ${closest.answered_below}` : "0";
  const aside = closest
    ? `closest is ${closest.intent}, which --reject ${limit} would answer`
    : intent && `confidence ${result.confidence.toFixed(2)}`;
  const name = intent == null ? OUT_OF_SCOPE : (result.intents ?? [intent]).join(" + ");
  const part = (title, ...children) => h("div", h("h3", title), children);
  const slotChip = (slot) =>
    h("span.chip", h("span.slot", slot.name + (slot.role ? `/${slot.role}` : "")), " ", h("bdi", slot.value));
  const rankRow = (each) => [
    clipped(each.intent),
    bar(each.confidence),
    h("span.figure", each.confidence.toFixed(2)),
  ];
  const nearRow = (each) => [
    clipped(each.text),
    h("span.soft.clip", [each.intent ?? OUT_OF_SCOPE].flat().join(" + ")),
    h("span.soft.figure", each.similarity.toFixed(2)),
  ];
  return [
    h(
      "div",
      h(
        "div.row.verdict",
        h(intent == null ? "bdi.null" : "bdi", { id: "intent" }, name),
        h("span.soft", aside),
      ),
      part(
        result.words.length ? `Words for and against${closest ? " the closest" : ""}` : "Text",
        markedText(result),
      ),
      result.slots.length > 0 && part("Slots", h("div.chips", { id: "slots" }, result.slots.map(slotChip))),
      result.labels &&
        part(
          "Questions",
          h(
            "div.chips",
            Object.entries(result.labels).map(([question, value]) =>
              slotChip({ name: question, value: value ?? "none" }),
            ),
          ),
        ),
    ),
    ranking.length > 0 && h("div", part("Ranking", h("div.bars", { id: "ranking" }, ranking.map(rankRow)))),
    nearest.length > 0 &&
      h("div", part("Nearest examples", h("div.near", { id: "nearest" }, nearest.map(nearRow)))),
    reading.read != null && h("div", part("Early decision", earlyView(reading))),
  ];
}

function markedText({ text, words, slots }) {
  const points = [...text]; // offsets count code points, and JavaScript's own count halves of them
  const marked = words.toSorted((a, b) => Math.abs(b.weight) - Math.abs(a.weight)).slice(0, WORDS_MARKED);
  const strongest = Math.max(1, ...marked.map((word) => Math.abs(word.weight)));
  const edges = [
    ...new Set([0, points.length, ...[...marked, ...slots].flatMap((span) => [span.start, span.end])]),
  ].sort((a, b) => a - b);
  const pieces = edges.slice(1).map((end, index) => {
    const [word, slot] = [marked, slots].map((spans) =>
      spans.find((span) => span.start < end && end <= span.end),
    );
    const style = word && {
      background: tint(word.weight > 0 ? "accent" : "against", (0.45 * Math.abs(word.weight)) / strongest),
    };
    const title = [word && `${word.weight > 0 ? "+" : ""}${word.weight.toFixed(2)}`, slot?.name]
      .filter(Boolean)
      .join(" · ");
    return h(slot ? "span.in-slot" : "span", { style, title }, points.slice(edges[index], end).join(""));
  });
  return h("p.marked", { id: "words", dir: "auto" }, pieces);
}

function earlyView({ text, read, intent, evidence }) {
  const points = [...text];
  const piece = (start, end) => points.slice(start, end).join("");
  if (!piece(read).trim()) return h("p.soft", { id: "early" }, "It reads the whole text.");
  const { start, end } = evidence ?? { start: read, end: read };
  return h(
    "div",
    { id: "early" },
    h(
      "p.marked",
      { dir: "auto", style: { "font-size": "14px" } },
      piece(0, start),
      h("b", piece(start, end)),
      piece(end, read),
      h("span.slot", " ▌"),
      h("span.unread", piece(read)),
    ),
    h(
      "p.soft",
      `Decides ${intent ?? OUT_OF_SCOPE} after ${number(read)} of ${counted(points.length, "character")}.`,
    ),
  );
}
