// The inbox: one text at a time, labelled from the keyboard.

const SEGMENTER = new Intl.Segmenter(undefined, { granularity: "word" });
const SPAN_MEMBERS = ["name", "start", "end", "entity", "role", "group"];

/** What is left of the batch. A text leaves it when any tab decides on it, and returns when that is undone. */
function waitingPicks() {
  const { saved, skipped } = decided();
  return (state.inbox.value?.picks ?? []).filter(({ key }) => !saved.has(key) && !skipped.has(key));
}

/** The slots as edited, the selected words (from `anchor` to `cursor`), and which name is being chosen. */
const draftOf = (pick) =>
  state.draft?.key === pick.key
    ? state.draft
    : { key: pick.key, slots: pick.slots, anchor: null, cursor: null, choosing: null };

function inboxTab() {
  undoOnKey();
  const render = (inbox) => [
    h(
      "section.card",
      { id: "inbox" },
      h(
        "div.row.spread",
        region(
          h("div"),
          () => [waitingPicks().length],
          (left) => inboxHeading(inbox, left),
        ),
        savingLine(),
      ),
      region(
        h("div.stack"),
        () => [state.labels.value != null, waitingPicks()[0], state.draft],
        (isKnown, pick) => isKnown && (pick ? pickView(pick, inbox) : batchEnd(inbox)),
      ),
    ),
    savedCard(),
  ];
  return whenLoaded("inbox", "Picking the texts most worth labelling…", render);
}

function inboxHeading({ picks, rows }, left) {
  const note = `The texts that would teach the model most, from ${rowsOf(rows, state.server.traffic)}.`;
  return heading(`Inbox: ${number(left)} of ${number(picks.length)} left`, note);
}

function batchEnd({ picks }) {
  const more = action(picks.length ? "Pick more texts" : "Look again", () =>
    update({ batch: state.batch + 1 }),
  );
  bound(more, () => ({ disabled: state.pending.length > 0 }));
  return [
    h("p", picks.length ? "That was the last text of this batch." : "The traffic has no text left to label."),
    h("div.row", canSave() && h("a.action.primary", { href: "#retrain" }, "Retrain"), more, undoButton()),
  ];
}

function pickView(pick, inbox) {
  const [draft, words] = [draftOf(pick), wordsOf(pick.text)];
  const edit = (changes) => update({ draft: { ...draft, ...changes } });
  const ends = draft.cursor == null ? null : [draft.anchor, draft.cursor].sort((a, b) => a - b);
  const selection = ends && { start: words[ends[0]].start, end: words[ends[1]].end };
  const unselected = { anchor: null, cursor: null, choosing: null };
  const otherSlots = () => draft.slots.filter((slot) => !overlap(slot, selection));

  function save(intent) {
    const spans = draft.slots.map((slot) => Object.fromEntries(SPAN_MEMBERS.map((key) => [key, slot[key]])));
    decide("save", [{ key: pick.key, text: pick.text, intent, slots: intent == null ? [] : spans }]);
  }
  function move(step, extend) {
    const from = draft.cursor ?? (step > 0 ? -1 : words.length);
    const cursor = Math.max(0, Math.min(words.length - 1, from + step));
    edit({ cursor, anchor: extend ? (draft.anchor ?? cursor) : cursor });
  }
  const commands = {
    accept: () => save(pick.intent),
    other: () => edit({ choosing: "intent" }),
    outOfScope: () => save(null),
    skip: () => decide("skip", [{ key: pick.key, text: pick.text }]),
    mark: () => edit({ choosing: "slot" }),
    unmark: () => edit({ slots: otherSlots(), ...unselected }),
  };
  onKey((event) => {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    const forward = getComputedStyle(byId("pick")).direction === "rtl" ? -1 : 1;
    if (step) return () => move(step * forward, event.shiftKey);
    if (event.repeat) return null; // a held key must not label a whole batch
    if (event.key === "Enter")
      return !event.target.matches("a, button") && (selection ? commands.mark : commands.accept);
    const ranked = pick.ranking[event.key - 1];
    if (ranked) return () => save(ranked.intent);
    const erase = selection && commands.unmark;
    const keys = { i: commands.other, o: commands.outOfScope, s: commands.skip };
    return { ...keys, backspace: erase, delete: erase, escape: () => edit(unselected) }[
      event.key.toLowerCase()
    ];
  });

  const choosers = {
    intent: {
      names: knownIntents(),
      choose: (name) => save(inbox.multi_label ? name.split(" + ") : name),
    },
    slot: {
      names: knownSlots(inbox.slots),
      choose: (name) => edit({ slots: [...otherSlots(), { name, ...selection }], ...unselected }),
    },
  };
  const text = pickText(pick.text, words, draft, selection, edit);
  queueMicrotask(() => {
    if (!draft.choosing) text.focus({ preventScroll: true });
    text.querySelector(".selected")?.scrollIntoView({ block: "nearest" });
  });
  const noun = draft.choosing;
  return [
    text,
    h("p.soft", pickNotes(pick)),
    noun
      ? nameChooser({ id: "name", noun, ...choosers[noun], cancel: () => edit({ choosing: null }) })
      : selection
        ? h(
            "div.row",
            keyed("Enter", "Mark as a slot…", commands.mark, { className: "action primary", id: "mark" }),
            keyed("⌫", "Remove the slot", commands.unmark, {
              disabled: otherSlots().length === draft.slots.length,
            }),
            keyed("Esc", "Cancel", () => edit(unselected)),
          )
        : intentButtons(pick, save, commands),
    h(
      "p.soft",
      "To mark a slot, select its words: ",
      h("kbd", "←"),
      h("kbd", "→"),
      "move and ",
      h("kbd", "Shift"),
      "extends, or drag over them.",
    ),
  ];
}

function pickNotes({ count, negated }) {
  const times = `It is in the traffic ${count > 1 ? `${number(count)} times` : "once"}.`;
  return [times, ...negated.map((intent) => `It turns down ${intent}.`)].join(" ");
}

function intentButtons(pick, save, commands) {
  const ranked = ({ intent, confidence }, index) =>
    keyed(`${index + 1}`, [h("bdi", intent), h("span.soft", confidence.toFixed(2))], () => save(intent));
  const accept = ["Accept ", h("b", { id: "suggestion" }, h("bdi", labelOf(pick.intent)))];
  return [
    h("div.row", keyed("Enter", accept, commands.accept, { className: "action primary", id: "accept" })),
    h("div.row", pick.ranking.map(ranked)),
    h(
      "div.row",
      keyed("I", "Another or a new intent…", commands.other),
      keyed("O", "Out of scope", commands.outOfScope),
      keyed("S", "Skip", commands.skip),
      undoButton(),
    ),
  ];
}

/** Words and marks, with offsets in code points. Scripts without spaces are cut by the browser's dictionary. */
function wordsOf(text) {
  let end = 0;
  const segments = [...SEGMENTER.segment(text)].map(({ segment }) => {
    const start = end;
    end += [...segment].length;
    return segment.trim() && { start, end };
  });
  return segments.filter(Boolean);
}

function pickText(text, words, draft, selection, edit) {
  let [pressed, passed] = [null, 0];
  const draw = (piece) => {
    while (words[passed]?.end <= piece.start) passed++;
    const index = words[passed]?.start < piece.end ? passed : -1;
    const slot = draft.slots.find((each) => overlap(each, piece));
    const classes = `${slot ? ".in-slot" : ""}${selection && overlap(selection, piece) ? ".selected" : ""}`;
    const events = index >= 0 && {
      onpointerdown: (event) => (pressed = event.shiftKey ? (draft.anchor ?? index) : index),
      // A finger cannot drag over words, so a second tap extends the selection.
      onpointerup: ({ pointerType }) =>
        edit({ anchor: (pointerType === "touch" ? draft.anchor : null) ?? pressed ?? index, cursor: index }),
    };
    return [
      h(`span${classes}${events ? ".word" : ""}`, events || {}, piece.text),
      slot?.end === piece.end && h("span.tag", slot.name + (slot.role ? `/${slot.role}` : "")),
    ];
  };
  return h(
    "p.marked.pick",
    { id: "pick", dir: "auto", tabIndex: -1 },
    pieces(text, [...words, ...draft.slots]).map(draw),
  );
}
