// The laser balloons' booth.

/** @import { Scene, Setting } from "./index.js" */
/** @import { Site, View } from "../devices/index.js" */
/** @import { Exhibit } from "../protocol.js" */
import { beam } from "../devices/beam.js";
import { max7219 } from "../devices/max7219.js";
import { ws2812 } from "../devices/ws2812.js";
import { element, setText } from "../dom.js";
import { FULL_SCALE } from "../protocol.js";
import { mountKeypad } from "./keypad.js";
import { createLaser } from "./laser.js";

/**
 * @typedef {{ heights: number[], gate: number, prizes: number }} Booth
 */

const [LASER, ROOM_LIGHT] = ["laser", "room-light"];
/** Of the strip, the share that runs up each side of the booth. */
const SIDE = 0.31;
const SENSORS = ["light1", "light2", "light3"];
const TRAY_PRIZES = 3;
const TEST_KEYS = [
  ["t", "Enter"],
  ["x", "Leave"],
  ["q", "Sink 1"],
  ["w", "Sink 2"],
  ["e", "Sink 3"],
  ["8", "Raise 1"],
  ["9", "Raise 2"],
  ["f", "Raise 3"],
  ["3", "All up"],
  ["m", "Test pulse"],
  ["g", "Prize"],
  ["l", "Welcome"],
  ["1", "Baselines"],
  ["2", "Beam"],
  ["a", "Sensors"],
  ["d", "Positions"],
];

/**
 * @param {{ brightest_percent: number }} plan
 * @param {Exhibit} exhibit
 * @param {Setting} setting
 * @returns {Scene}
 */
export function balloons(plan, { main }, { stage, deck, keypad, seats, sendTo, signal }) {
  const send = sendTo(main);
  const bodies = [1, 2, 3].map((number) =>
    element(
      "div",
      { class: "balloon", role: "img", "aria-label": `Balloon ${number}` },
      element("b", {}, String(number)),
    ),
  );
  const lanes = bodies.map((body) => element("div", { class: "lane" }, body));
  const sign = element("div", { class: "sign" });
  const tray = element("div", { class: "tray", role: "img", "aria-label": "Prizes: 0" });
  const chute = element("div", { class: "chute" }, "Prize", element("i"), tray);
  const invitation = element(
    "p",
    { class: "invitation" },
    element("b", {}, "Wave through the beam to start"),
    "Then point your laser at the balloons to keep all three up for a minute.",
  );
  const line = element("div", { class: "danger" }, "No points below here");
  const booth = element("div", { class: "booth" }, line, ...lanes, sign, chute, invitation);
  stage.append(booth);

  /** @param {number} level */
  const shine = (level) =>
    send(level ? { type: "hold", input: LASER, level } : { type: "release", input: LASER });
  const aim = createLaser(booth, bodies, shine, signal);

  const difficulty = createFader("Difficulty", FULL_SCALE, (level) =>
    send({ type: "set", input: "slider", level }),
  );
  const daylight = createFader("Room light", plan.brightest_percent, (level) =>
    send({ type: "set", input: ROOM_LIGHT, level }),
  );
  const gap = element("div");
  deck.append(difficulty.root, gap, daylight.root);
  mountKeypad(keypad, "Test mode", TEST_KEYS, send);

  const waving = new Set();
  seats.take(1, (source, { a }) => {
    if (waving.has(source) === Boolean(a)) return;
    waving[a ? "add" : "delete"](source);
    send(a ? { type: "hold", input: "beam", level: 0 } : { type: "release", input: "beam" });
  });

  /** @type {Record<string, (device: never, site: Site) => View>} By name, or else by kind. */
  const fittings = {
    beam: (device, site) =>
      beam(device, { ...site, deck: gap }, ["Wave here", element("kbd", {}, "Space")]),
    "any max7219": (device, site) => max7219(device, { ...site, stage: sign }),
    "any ws2812": (device, site) => ws2812(device, { ...site, deck: booth }, alongTheArch),
    slider: () => ({
      levels(levels) {
        difficulty.show(levels.slider, "");
        daylight.show(levels[ROOM_LIGHT], `${levels[ROOM_LIGHT]} %`);
        booth.style.setProperty("--daylight", String(levels[ROOM_LIGHT] / plan.brightest_percent));
        bodies.forEach((body, index) => body.classList.toggle("lit", levels[LASER] === index + 1));
      },
    }),
  };
  const views = new Map(Object.entries(fittings));
  /** @type {number | undefined} */
  let dropped;

  return {
    isHeard: () => true,
    claim(device, site) {
      if (site.place !== main) return undefined;
      if (SENSORS.includes(device.name)) return {};
      const view = views.get(device.name) ?? views.get(`any ${device.kind}`);
      return view?.(/** @type {never} */ (device), site);
    },
    /** @param {Booth} world */
    show({ heights, gate, prizes }) {
      lanes.forEach((lane, index) => lane.style.setProperty("--height", heights[index].toFixed(3)));
      // One laser cannot hold all three at the top, so no game is on.
      invitation.hidden = heights.some((height) => height < 0.999);
      chute.style.setProperty("--gate", gate.toFixed(2));
      if (prizes > (dropped ?? prizes))
        tray.append(element("span", {}, element("i"), element("i")));
      if (tray.childElementCount > TRAY_PRIZES) tray.firstChild?.remove();
      tray.setAttribute("aria-label", `Prizes: ${(dropped = prizes)}`);
      aim();
    },
  };
}

/**
 * Up the left side, along the top and down the right.
 * @param {HTMLElement} led
 * @param {number} share
 */
function alongTheArch(led, share) {
  const across = Math.min(Math.max((share - SIDE) / (1 - 2 * SIDE), 0), 1);
  const down = Math.max(1 - Math.min(share, 1 - share) / SIDE, 0);
  [led.style.left, led.style.top] = [`${across * 100}%`, `${down * 100}%`];
}

/**
 * @param {string} title
 * @param {number} max
 * @param {(level: number) => void} report
 */
function createFader(title, max, report) {
  const slider = element("input", { type: "range", max: `${max}`, "aria-label": title });
  const reading = element("b");
  slider.oninput = () => report(slider.valueAsNumber);
  let shown = NaN;
  return {
    root: element("label", { class: "fader" }, title, reading, slider),
    /** @type {(level: number, text: string) => void} */
    show(level, text) {
      // Only at a change, or levels that were already on their way would undo a move.
      if (level !== shown && !slider.matches(":active")) slider.valueAsNumber = level;
      shown = level;
      setText(reading, text);
    },
  };
}
