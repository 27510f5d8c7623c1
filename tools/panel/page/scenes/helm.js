// One helm: its display, lamps, keys, drums and buttons, and the switch that gives it to a bot.

/** @import { Site, View } from "../devices/index.js" */
/** @import { Pad } from "../input/seats.js" */
/** @import { Device, Levels, Send, Team } from "../protocol.js" */
import { ibutton } from "../devices/ibutton.js";
import { max7219 } from "../devices/max7219.js";
import { element, setText } from "../dom.js";
import { KEY_SETS, keyLabel } from "../input/keyboard.js";
import { whilePressed } from "../input/pointer.js";
import { TEAMS } from "../protocol.js";

/**
 * @typedef {{ name: string, number: number, place: number }} Post
 * @typedef {ReturnType<typeof createHelm>} Helm
 */

const BUTTONS = {
  left: "Left drum",
  "left-back": "Back",
  right: "Right drum",
  "right-back": "Back",
  pump: "Pump",
  horn: "Horn",
  lamp: "Lamp",
};
const LAMPS = {
  Team: ["team-red", "team-blue"],
  Goal: ["goal-red", "goal-blue"],
  Wait: ["stand-down"],
};
const KEY_ROLES = /** @type {const} */ (["left", "right", "up", "down", "a", "b", "start"]);
/** In strikes a second. A full turn is half of this on each side, or nobody could aim. */
const TOP_LEVEL = 4;
/** A strike counts for a whole second, so a turn begins at half its rate, and a tap stays small. */
const GENTLE_MS = 300;

/**
 * By the lamps of a helm or a craft, which light when it is paired.
 * @param {Levels} levels
 */
export function teamOf(levels) {
  return TEAMS.find((team) => levels[`team-${team}`]);
}

/**
 * @param {Post} post
 * @param {Send} send
 * @param {(team: Team) => void} onTouch
 * @param {AbortSignal} signal
 */
export function createHelm(post, send, onTouch, signal) {
  const hold = createHolder(send);
  const pushes = Object.entries(BUTTONS).map(([input, title]) => {
    const cap = element("button", { class: `push ${input}` }, title);
    if (title === "Back") cap.setAttribute("aria-label", input);
    whilePressed(cap, (down) => hold(input, { [input]: Number(down) }), signal);
    return { input, cap };
  });
  const bulbs = Object.values(LAMPS)
    .flat()
    .map((name) => element("i", { class: `led ${name}`, role: "img", title: name }));
  const lamps = Object.entries(LAMPS).map(([title, names]) =>
    element("span", {}, title, ...bulbs.filter((bulb) => names.includes(bulb.title))),
  );
  const hints = KEY_ROLES.map((role) => element("kbd", { class: role }));
  const bot = element("button", { class: "power", role: "switch" }, "Bot");
  const [menu, display, probe] = [
    element("div"),
    element("div", { class: "sign" }),
    element("div"),
  ];
  const root = element(
    "div",
    { class: "helm", role: "group", "aria-label": post.name, hidden: "" },
    element("header", {}, menu, display, bot),
    element("div", { class: "lamps" }, ...lamps, probe),
    element(
      "div",
      { class: "controls" },
      ...pushes.map(({ cap }) => cap),
      element("div", { class: "arrows" }, "Row", ...hints.slice(0, 4)),
      ...hints.slice(4),
    ),
  );

  /** @type {Map<string, { since?: number, timer?: number }>} By source. */
  const turns = new Map();
  const helm = {
    ...post,
    root,
    menu,
    isBeingTouched: false,
    isBot: false,
    /** @param {boolean} isOn */
    setBot: (isOn) => send({ type: "set", input: "bot", level: Number(isOn) }),

    /** @param {number} seat From 0, or -1 to put it away. */
    seat(seat) {
      root.hidden = seat < 0;
      root.style.order = String(seat);
      KEY_ROLES.forEach((role, i) => setText(hints[i], keyLabel(KEY_SETS[seat]?.[role] ?? "")));
      for (const source of ["keyboard", "controller"]) helm.steer(source, {});
    },

    /** @type {(source: string, pad: Partial<Pad>) => void} */
    steer(source, pad) {
      const { x = 0, y = 0, a = 0, b = 0, start = 0 } = pad;
      const now = performance.now();
      const { since = now, timer } = turns.get(source) ?? {};
      const isGentle = x !== 0 && now - since < GENTLE_MS;
      clearTimeout(timer);
      const again = isGentle ? window.setTimeout(helm.steer, GENTLE_MS / 3, source, pad) : 0;
      turns.set(source, x ? { since, timer: again } : {});

      const turn = Math.round((x * TOP_LEVEL) / (isGentle ? 4 : 2));
      const ahead = Math.round(-y * (TOP_LEVEL - Math.abs(turn)));
      // Both sides in one level, as in src/scene.rs.
      const rowing = (ahead + turn) * (2 * TOP_LEVEL + 1) + (ahead - turn);
      hold(source, { rowing, pump: a, horn: b, lamp: start });
    },

    /** @type {(device: Device, site: Site) => View | undefined} */
    claim(device, site) {
      const any = /** @type {never} */ (device);
      if (device.kind === "max7219") return max7219(any, { ...site, stage: display });
      if (device.name === "key") {
        return ibutton(any, { ...site, deck: probe, label: () => "Keys" }, post.number, onTouch);
      }
      return device.name in BUTTONS || bulbs.some((it) => it.title === device.name)
        ? {}
        : undefined;
    },

    /** @param {Levels} levels */
    levels(levels) {
      helm.isBot = levels.bot > 0;
      helm.isBeingTouched = levels.key > 0;
      root.dataset.team = teamOf(levels) ?? "";
      bot.setAttribute("aria-checked", String(helm.isBot));
      for (const { input, cap } of pushes)
        cap.setAttribute("aria-pressed", String(levels[input] > 0));
      for (const bulb of bulbs) {
        bulb.classList.toggle("lit", levels[bulb.title] > 0);
        bulb.setAttribute("aria-label", `${bulb.title} ${levels[bulb.title] ? "on" : "off"}`);
      }
    },
  };
  bot.onclick = () => helm.setBot(!helm.isBot);
  return helm;
}

/**
 * Holds each input for the first source that wants it, and tells the server of each change.
 * @param {Send} send
 * @returns {(source: string, wanted: Levels) => void}
 */
function createHolder(send) {
  /** @type {Map<string, Levels>} */
  const sources = new Map();
  /** @type {Levels} */
  const sent = {};

  return (source, wanted) => {
    sources.set(source, wanted);
    for (const input of Object.keys({ ...sent, ...wanted })) {
      const level = [...sources.values()].find((levels) => levels[input])?.[input] ?? 0;
      if (level === (sent[input] ?? 0)) continue;
      sent[input] = level;
      send(level ? { type: "hold", input, level } : { type: "release", input });
    }
  };
}
