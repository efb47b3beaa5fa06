// The text box, and the model's answer to it.

const WORDS_MARKED = 40;
const PAUSE_MS = { local: 25, remote: 700 };

function loadAnswers() {
  remote("answer", {
    subject: () => [...modelAndServer(), !state.text.trim()],
    request: () =>
      state.tab === "test" && currentModel() && state.text.trim()
        ? [state.text, state.reject, state.expectedSlot]
        : null,
    load(signal, text, reject, slot) {
      const [model, context] = [currentModel(), slot && { expected_slots: [slot] }];
      return call("workbench/answer", {
        body: { text, reject, context, model: model.name, top: 5 },
        model,
        signal,
      });
    },
    pause: () => PAUSE_MS[currentModel().remote ? "remote" : "local"],
  });
}

function tryText(text) {
  update({ text, expectedSlot: null });
  byId("text").focus({ preventScroll: true });
  scrollTo({ top: 0, behavior: "smooth" });
}

function answerCard() {
  const box = h("textarea", {
    id: "text",
    rows: 1,
    dir: "auto",
    placeholder: "Type what a user might say",
    ariaLabel: "Text",
    spellcheck: false,
    oninput: () => update({ text: box.value }),
  });
  watch(
    () => [state.text],
    (text) => box.value !== text && (box.value = text),
  );
  queueMicrotask(() => box.focus({ preventScroll: true }));
  const answer = region(
    h("div", { id: "answer" }),
    () => [state.answer.value, state.answer.error],
    (value, error) => (error ? notice(error.message) : value && answerView(value)),
  );
  return h(
    "section.card",
    h(
      "div.asking",
      box,
      region(h("div.contents"), () => [currentModel()], expectedSlotPicker),
    ),
    bound(h("div.awaited", working("Waiting for the answer…"), answer), () => ({
      ariaBusy: `${state.answer.busy}`,
      hidden: !state.text.trim(),
    })),
  );
}

function expectedSlotPicker({ slots }) {
  if (!slots.length) return null;
  const onchange = () => update({ expectedSlot: slots[picker.selectedIndex - 1] ?? null });
  const picker = h(
    "select",
    { id: "expect", onchange },
    ["nothing", ...slots].map((name) => h("option", name)),
  );
  bound(picker, () => ({ selectedIndex: slots.indexOf(state.expectedSlot) + 1 }));
  return h("label.soft", "The bot has asked for", picker);
}

function answerView(result) {
  const { intent, closest, ranking, nearest, requests, early, slots, labels } = result;
  const remarks = [...result.notes, ...result.matches.filter((match) => !match.is_slot).map(matchNote)];
  const rankRow = (each) => [
    clipped(each.intent),
    bar(each.confidence),
    h("span.figure", each.confidence.toFixed(2)),
  ];
  const nearRow = (each) => [
    clipped(shortened(each.text)),
    h("span.soft.clip", labelOf(each.intent)),
    h("span.soft.figure", each.similarity.toFixed(2)),
  ];
  const questionChip = ([name, value]) => slotChip({ name, value: value ?? "none" });
  return [
    h(
      "div",
      verdict(result),
      part(
        result.words.length ? `Words for and against${closest && !intent ? " the closest" : ""}` : "Text",
        markedText(result),
      ),
      slots.length > 0 && part("Slots", h("div.chips", { id: "slots" }, slots.map(slotChip))),
      labels && part("Questions", h("div.chips", Object.entries(labels).map(questionChip))),
      requests?.length > 1 && part("Requests", requestList(result)),
    ),
    h(
      "div",
      ranking.length > 0 && part("Ranking", h("div.bars", { id: "ranking" }, ranking.map(rankRow))),
      nearest.length > 0 && part("Nearest examples", h("div.near", { id: "nearest" }, nearest.map(nearRow))),
      remarks.length > 0 &&
        part("Notes", h("div.soft", { id: "notes" }, remarks.slice(0, 20).map(remarkLine))),
      early && part("Early decision", earlyView(early)),
    ),
  ];
}

const remarkLine = (remark) => h("p", remark);
const matchNote = (match) => `"${match.text}" matches ${match.entity}. ${match.reason}`;

/** A null intent has three meanings, and only one of them is out of scope. */
function verdict({ intent, intents, confidence, closest, negated = [], slots, expected_slots }) {
  const filled = slots.find((slot) => expected_slots.includes(slot.name));
  let [name, aside] = [labelOf(intents?.length ? intents : intent), `confidence ${confidence.toFixed(2)}`];
  if (intent == null && negated.length) [name, aside] = ["no intent", null];
  else if (intent == null && filled) [name, aside] = ["no intent", `a reply that fills ${filled.name}`];
  else if (intent == null) {
    const limit = closest?.answered_below ? `under ${closest.answered_below}` : "0";
    aside = closest && `closest is ${closest.intent}, which --reject ${limit} would answer`;
  }
  return h(
    "div.row.verdict",
    { ariaLive: "polite" },
    h(intent == null ? "bdi.null" : "bdi", { id: "intent" }, name),
    h("span.soft", aside),
    negated.map(refusalChip),
  );
}

const refusalChip = (intent) => h("span.chip.refused", "turns down ", h("bdi", intent));

function slotChip({ name, role, value, parsed }) {
  return h(
    "span.chip",
    h("span.slot", name + (role ? `/${role}` : "")),
    " ",
    h("bdi", value),
    parsed && h("span.soft", { title: JSON.stringify(parsed) }, ` = ${parsedValue(parsed)}`),
  );
}

function requestList({ text, requests }) {
  const points = [...text];
  const row = ({ start, end, intent, confidence, slots, negated = [] }) =>
    h(
      "li",
      h("bdi", shortened(points.slice(start, end).join(""))),
      h(
        "div.chips",
        (intent != null || !negated.length) && h("b.chip", `${labelOf(intent)} · ${confidence.toFixed(2)}`),
        negated.map(refusalChip),
        slots.map(slotChip),
      ),
    );
  return h("ol", { id: "requests" }, requests.map(row));
}

function markedText({ text, words, slots, corrections = [] }) {
  const marked = words.toSorted((a, b) => Math.abs(b.weight) - Math.abs(a.weight)).slice(0, WORDS_MARKED);
  const strongest = Math.max(1, ...marked.map((word) => Math.abs(word.weight)));
  const detail = h("span", { id: "weight", ariaLive: "polite" });

  function draw(piece) {
    const [word, correction] = [marked, corrections].map((spans) =>
      spans.find((span) => overlap(span, piece)),
    );
    const names = slots.filter((slot) => overlap(slot, piece)).map((slot) => slot.name);
    const classes = `${names.length ? ".in-slot" : ""}${correction ? ".corrected" : ""}`;
    if (!word) return h(`span${classes}`, { title: names.join(", ") }, piece.text);
    const side = word.weight < 0 ? "against" : "for";
    const title = [`${shortened(word.text, 40)}: ${Math.abs(word.weight).toFixed(2)} ${side}`, ...names].join(
      " · ",
    );
    const strength = (0.45 * Math.abs(word.weight)) / strongest;
    const style = { background: tint(side === "for" ? "accent" : "against", strength) };
    const show = () => (detail.textContent = title);
    return h(
      `span${classes}`,
      { style, title, tabIndex: -1, onfocus: show, onpointerenter: show },
      piece.text,
    );
  }
  const swatch = (colour, name) =>
    h("span", h("span.swatch", { style: { background: tint(colour, 0.45) } }), name);
  const drawn = pieces(text, [...marked, ...slots, ...corrections]).map(draw);
  return [
    oneTabStop(h("p.marked", { id: "words", dir: "auto" }, drawn), "[tabindex]"),
    h(
      "p.row.soft.legend",
      marked.length > 0 && [swatch("accent", "for"), swatch("against", "against")],
      slots.length > 0 && h("span.in-slot", "slot"),
      corrections.length > 0 && h("span.corrected", "corrected"),
      detail,
    ),
  ];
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
      `Decides ${labelOf(intent)} after ${number(read)} of ${counted(points.length, "character")}.`,
    ),
  );
}
