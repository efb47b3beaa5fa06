// Groups of texts that the model does not serve: read one, drop its strays, and give it an intent.

/** A text that was saved as out of scope stays, or it would contradict the intent that its group gets. */
const withoutIntent = (group) => group.texts.filter(({ key }) => decided().saved.get(key)?.intent == null);

function groupsTab() {
  undoOnKey();
  const render = ({ groups, rows }) => {
    const source = rowsOf(rows, state.server.traffic);
    if (!groups.length)
      return card("No groups", `In ${source}, no texts that the model misses are much alike.`);
    const chosen = () => groups.find((group) => group.name === state.groupName) ?? groups[0];
    const entry = (group) => {
      const onclick = () => update({ groupName: group.name, draft: null });
      const left = region(
        h("span.soft"),
        () => [decided()],
        () => groupSize(group),
      );
      const button = h("button.entry", { onclick }, h("b.clip", group.name), left);
      return bound(button, () => ({ ariaPressed: `${group === chosen()}` }));
    };
    return h(
      "div.pair.wide-right",
      card(
        counted(groups.length, "group"),
        `Similar texts that the model misses, from ${source}. The most worth adding come first.`,
        oneTabStop(h("div.scroll.list", { id: "groups" }, groups.map(entry))),
      ),
      region(h("section.card", { id: "group" }), () => [chosen()], groupView),
    );
  };
  return [whenLoaded("groups", "Looking for groups in the traffic…", render), savedCard()];
}

function groupSize({ size, texts }) {
  const saved = texts.filter(({ key }) => decided().saved.has(key)).length;
  return `${counted(size, "row")}${saved ? ` · ${number(saved)} saved` : ""}`;
}

/** Only the texts on show are saved, so that none is labelled unread. */
function groupView(group) {
  const draft = () =>
    state.draft?.group === group ? state.draft : { group, shown: ROWS_A_PAGE, choosing: false };
  const edit = (changes) => update({ draft: { ...draft(), ...changes } });
  const shown = () => withoutIntent(group).slice(0, draft().shown);
  const kept = () => shown().filter(({ key }) => !state.strays.has(key));
  const save = (intent) =>
    decide(
      "save",
      kept().map(({ key, text }) => ({ key, text, intent, slots: intent == null ? [] : null })),
    );

  function line({ key, text }) {
    function onchange({ target }) {
      const strays = new Set(state.strays);
      strays[target.checked ? "delete" : "add"](key);
      update({ strays });
    }
    return h(
      "label",
      h("input", { type: "checkbox", checked: !state.strays.has(key), onchange }),
      h("bdi", shortened(text)),
      decided().saved.has(key) && h("span.soft", "saved as out of scope"),
    );
  }
  function texts() {
    const left = withoutIntent(group).length - shown().length;
    const more =
      left > 0 &&
      action(`Show more (${number(left)} left)`, () => edit({ shown: draft().shown + ROWS_A_PAGE }), {
        id: "more",
      });
    return [oneTabStop(h("div.scroll.list", { id: "members" }, shown().map(line))), more && h("p", more)];
  }
  function commands(count, choosing) {
    const cancel = () => edit({ choosing: false });
    if (choosing)
      return nameChooser({
        id: "name",
        noun: "intent",
        names: knownIntents(),
        start: group.name,
        choose: save,
        cancel,
      });
    const [disabled, near] = [!count, group.nearest_intent];
    const name = () => edit({ choosing: true });
    onKey((event) => count > 0 && event.key.toLowerCase() === "i" && name);
    return h(
      "div.row",
      keyed("I", `Give ${counted(count, "text")} an intent…`, name, {
        className: "action primary",
        id: "name-group",
        disabled,
      }),
      near && action(["Add to ", h("bdi", near)], () => save(near), { id: "add-group", disabled }),
      action("Out of scope", () => save(null), { disabled }),
      undoButton(),
    );
  }
  return [
    h(
      "div.row.spread",
      heading(group.name, "The most typical texts come first. Untick those that do not belong."),
      savingLine(),
    ),
    h(
      "div.chips",
      group.keywords.map((word) => h("bdi.chip", word)),
    ),
    region(h("div.stack"), () => [decided(), draft().shown], texts),
    region(h("div.stack"), () => [kept().length, draft().choosing], commands),
    currentModel().slots.length > 0 &&
      h(
        "p.soft",
        "Texts that join one of the model's intents are saved with the slots that it finds in them.",
      ),
  ];
}
