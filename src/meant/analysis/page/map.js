// The map of the examples: points on a canvas, under names that are buttons.

const MAP_MARGIN = 24;
const MAX_ZOOM = 32;
const NAME_HEIGHT = 17;
/** Where a name may go, in order of preference: halves of its width across, and lines down. */
const NAME_PLACES = [-1, 1, 0, -2, 2, -3, 3].flatMap((down) => [0, -1, 1].map((across) => [across, down]));

function mapCard(examples, colour) {
  const points = inUnitSquare(examples);
  const [canvas, tip] = [
    h("canvas", { role: "img", ariaLabel: "A map of the examples" }),
    h("p.tip", { hidden: true }),
  ];
  const names = [...Map.groupBy(points, (point) => point.label)]
    .filter(([label]) => label !== OUT_OF_SCOPE)
    .map(([label, members]) => ({
      label,
      centre: mostCentral(members),
      button: toggle(
        "intent",
        label,
        { className: "name", tabIndex: -1, title: label },
        shortened(label, 32),
      ),
    }));
  const frame = h(
    "div.map",
    { id: "map" },
    canvas,
    names.map((name) => name.button),
    tip,
  );
  const hint = h("span");
  const camera = { zoom: 1, x: 0.5, y: 0.5 };
  let size = { width: 0, height: 0 };
  const scale = (side) => (size[side] - 2 * MAP_MARGIN) * camera.zoom;
  const onScreen = ({ x, y }) => ({
    x: size.width / 2 + (x - camera.x) * scale("width"),
    y: size.height / 2 + (y - camera.y) * scale("height"),
  });

  function draw() {
    size = { width: frame.clientWidth, height: frame.clientHeight };
    if (!size.width) return;
    const reach = 0.5 / camera.zoom;
    for (const axis of "xy") camera[axis] = Math.max(reach, Math.min(1 - reach, camera[axis]));
    frame.classList.toggle("zoomed", camera.zoom > 1);
    Object.assign(canvas, { width: size.width * devicePixelRatio, height: size.height * devicePixelRatio });
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    for (const point of points) {
      const { x, y } = onScreen(point);
      pen.fillStyle =
        !state.intent || point.label === state.intent ? colour(point.label, 0.85) : colour(null, 0.2);
      pen.beginPath();
      pen.arc(x, y, points.length > 600 && camera.zoom < 2 ? 2.5 : 4, 0, 2 * Math.PI);
      pen.fill();
    }
    const crowded = placeNames(names, onScreen, size);
    hint.textContent = crowded ? ` Zoom in for ${counted(crowded, "more name")}.` : "";
  }

  function zoom(factor, at = { x: size.width / 2, y: size.height / 2 }) {
    const offset = () => [
      (at.x - size.width / 2) / scale("width"),
      (at.y - size.height / 2) / scale("height"),
    ];
    const before = offset();
    camera.zoom = Math.max(1, Math.min(MAX_ZOOM, camera.zoom * factor));
    offset().forEach((after, axis) => (camera["xy"[axis]] += before[axis] - after));
    draw();
  }
  const pointer = (event) => ({ x: event.offsetX, y: event.offsetY });
  const under = (event) => nearest(points, onScreen, pointer(event), 10);
  let dragged = 0;
  Object.assign(canvas, {
    onpointerdown: () => (dragged = 0),
    onpointerleave: () => (tip.hidden = true),
    onclick: (event) => dragged < 4 && update({ intent: under(event)?.label ?? null }),
    onpointermove(event) {
      const point = !event.buttons && under(event);
      tip.hidden = !point;
      if (point) fill(tip, h("b", point.label), " ", h("bdi", point.text));
      if (!event.buttons) return;
      dragged += Math.hypot(event.movementX, event.movementY);
      camera.x -= event.movementX / scale("width");
      camera.y -= event.movementY / scale("height");
      draw();
    },
  });
  frame.onwheel = (event) => {
    if (!(event.ctrlKey || event.metaKey)) return; // a plain wheel scrolls the page
    event.preventDefault();
    const { left, top } = frame.getBoundingClientRect();
    zoom(2 ** -Math.max(-1, Math.min(1, event.deltaY / 100)), {
      x: event.clientX - left,
      y: event.clientY - top,
    });
  };

  const resizing = new ResizeObserver(draw);
  resizing.observe(frame);
  onCleanup(() => resizing.disconnect());
  watch(
    () => [state.intent, state.isDark],
    (intent) => {
      const centre = names.find((name) => name.label === intent)?.centre;
      if (centre) Object.assign(camera, { x: centre.x, y: centre.y });
      draw();
    },
  );
  return h(
    "section.card",
    h(
      "div.row.spread",
      heading("Map of the examples", [
        "Texts that read alike lie together. Drag to move, and Ctrl-scroll to zoom.",
        hint,
      ]),
      h(
        "div.row",
        action("Zoom in", () => zoom(2)),
        action("Zoom out", () => zoom(0.5)),
      ),
    ),
    frame,
  );
}

/** Puts each name by its examples where no other is, the chosen one first. Returns how many found no room. */
function placeNames(names, onScreen, { width, height }) {
  for (const name of names) name.width ||= name.button.offsetWidth;
  const taken = [];
  let crowded = 0;
  for (const name of names.toSorted((a, b) => (b.label === state.intent) - (a.label === state.intent))) {
    const { x, y } = onScreen(name.centre);
    const isInView = x >= 0 && x <= width && y >= 0 && y <= height;
    const isFree = ({ left, top }) =>
      taken.every(
        (other) =>
          Math.abs(other.top - top) >= NAME_HEIGHT ||
          left >= other.left + other.width ||
          other.left >= left + name.width,
      );
    const places = NAME_PLACES.map(([across, down]) => ({
      left: Math.max(0, Math.min(width - name.width, x + ((across - 1) * name.width) / 2)),
      top: Math.max(0, Math.min(height - NAME_HEIGHT, y + (down - 0.5) * NAME_HEIGHT)),
    }));
    const place = isInView && places.find(isFree);
    name.button.hidden = !place;
    if (!place) {
      crowded += isInView;
      continue;
    }
    taken.push({ ...place, width: name.width });
    name.button.style.translate = `${place.left}px ${place.top}px`;
  }
  return crowded;
}

function inUnitSquare(points) {
  const [x, y] = ["x", "y"].map((axis) => {
    const values = points.map((point) => point[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return (value) => (high > low ? (value - low) / (high - low) : 0.5);
  });
  return points.map((point) => ({ ...point, x: x(point.x), y: y(point.y) }));
}

function mostCentral(points) {
  const [x, y] = ["x", "y"].map(
    (axis) => points.map((point) => point[axis]).sort((a, b) => a - b)[points.length >> 1],
  );
  return nearest(points, (point) => point, { x, y }, Infinity);
}

function nearest(points, placeOf, { x, y }, within) {
  const distance = (point) => Math.hypot(placeOf(point).x - x, placeOf(point).y - y);
  const best = points.reduce((one, other) => (distance(other) < distance(one) ? other : one));
  return distance(best) <= within ? best : null;
}
