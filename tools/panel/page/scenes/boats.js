// The radio boats: the pond, the admiral's panel, the dock, and a helm for each of two seats.

/** @import { Helm, Post } from "./helm.js" */
/** @import { Scene, Setting } from "./index.js" */
/** @import { Chart } from "./pond.js" */
/** @import { Exhibit, Team } from "../protocol.js" */
import { hub75 } from "../devices/hub75.js";
import { serialOf, touch } from "../devices/ibutton.js";
import { element, setText } from "../dom.js";
import { KEY_SETS } from "../input/keyboard.js";
import { TEAMS } from "../protocol.js";
import { createHelm, teamOf } from "./helm.js";
import { mountKeypad } from "./keypad.js";
import { createPond } from "./pond.js";

/** @typedef {{ number: number, team: Team }} Key Its number is that of its helm. */

const REFEREE_KEYS = [
  ["s", "Start"],
  ["e", "End"],
  ["r", "Red goal"],
  ["b", "Blue goal"],
  ["p", "Ping"],
  ["o", "Soft reset"],
  ["h", "Hard reset"],
];

/**
 * @param {Chart} chart
 * @param {Exhibit} exhibit
 * @param {Setting} setting
 * @returns {Scene}
 */
export function boats(chart, exhibit, { stage, deck, keypad, seats, sendTo, signal }) {
  const craft = postsOf(exhibit, "craft");
  const helms = postsOf(exhibit, "helm").map((post) =>
    createHelm(post, sendTo(post.place), (team) => pickUp({ number: post.number, team }), signal),
  );
  const seated = seat(helms, seats, () => guide());
  deck.append(...helms.map((helm) => helm.root));

  /** @type {Key | null} The key that was last touched to a helm. */
  let inHand = null;
  const advice = element("p", { role: "status" });
  const berths = craft.map(({ name, number, place }) => {
    const berth = element("button", { "aria-label": `Touch the key to ${name}` }, String(number));
    berth.onclick = () => {
      if (inHand) touch(sendTo(place), "key", serialOf(inHand.number, inHand.team));
      pickUp(null);
    };
    return berth;
  });
  const dock = element(
    "div",
    { class: "dock" },
    element("h3", {}, "Dock"),
    element("div", {}, ...berths),
    advice,
  );

  /** @param {Key | null} key */
  function pickUp(key) {
    inHand = key;
    guide();
    dock.dataset.team = key?.team ?? "";
    berths.forEach((berth) => (berth.disabled = !key));
  }

  const play = element("button", { class: "play" }, "Take a boat against a bot");
  const invitation = element(
    "p",
    { class: "invitation" },
    play,
    "or touch a key to a helm, then to a boat",
  );
  play.onclick = () => {
    const [{ number, place }] = seated;
    const boat = craft.find((it) => it.number === number) ?? craft[0];
    // Bots take red at odd helms and blue at even ones.
    const serial = serialOf(number, TEAMS[1 - (number % 2)]);
    for (const it of [place, boat.place]) touch(sendTo(it), "key", serial);
    helms.find((it) => it.number % 2 !== number % 2)?.setBot(true);
  };

  function guide() {
    invitation.hidden = inHand !== null || !seated[0]?.isFree || craft.length === 0;
    setText(advice, adviceFor(inHand, seated[0]?.team));
  }
  pickUp(null);

  const pond = createPond(chart);
  const scoreboard = element("div", { class: "sign" });
  stage.append(
    element("div", { class: "basin" }, pond.root, invitation),
    element("div", { class: "quay" }, scoreboard, dock),
  );

  const referee = sendTo(exhibit.main);
  mountKeypad(keypad, "Referee", REFEREE_KEYS, referee);
  keypad.append(createStandDown(craft, (text) => referee({ type: "app_keys", text })));

  /** @param {number} place */
  const helmAt = (place) => helms.find((helm) => helm.place === place);
  return {
    // Twelve helms' jingles at once would be a din.
    isHeard: (place) => !helmAt(place)?.root.hidden,
    claim(device, site) {
      if (site.place === exhibit.main && device.kind === "hub75") {
        return hub75(/** @type {never} */ (device), { ...site, stage: scoreboard });
      }
      // The pond works the flow sensors, and the dock the craft's probes.
      if (["flow-red", "flow-blue"].includes(device.name)) return {};
      const helm = helmAt(site.place);
      const view = helm?.claim(device, site);
      if (device.name !== "key") return view;
      const berth = berths[craft.findIndex((it) => it.place === site.place)];
      if (berth) return { levels: (levels) => (berth.dataset.taken = teamOf(levels) ?? "") };
      return (
        helm && {
          levels(levels) {
            view?.levels?.(levels);
            helm.levels(levels);
            guide();
          },
        }
      );
    },
    show: pond.show,
  };
}

/**
 * @param {Key | null} key
 * @param {string | undefined} team The first seat's.
 */
function adviceFor(key, team) {
  if (key) return `Now touch the ${key.team} key to a free boat.`;
  if (!team) return "Drum to row, and pump water into the other team's goal while it is open.";
  const other = TEAMS.find((it) => it !== team);
  return `You are ${team}. Row up to the ${other} goal, face it, and pump while it is open. When yours is open, get in the way.`;
}

/**
 * The nodes that are called `role` and a number, in the order of those numbers.
 * @param {Exhibit} exhibit
 * @param {string} role
 * @returns {Post[]}
 */
function postsOf({ nodes }, role) {
  return nodes
    .map(({ name }, place) => ({ name, place, number: Number(name.slice(role.length)) }))
    .filter(({ name }) => name.replace(/\d*$/, "") === role)
    .sort((one, other) => one.number - other.number);
}

/**
 * Gives each set of keys a helm, and each helm a menu that puts another in its seat.
 * @param {Helm[]} helms
 * @param {Setting["seats"]} seats
 * @param {() => void} onChange
 */
function seat(helms, seats, onChange) {
  const seated = helms.slice(0, KEY_SETS.length);
  const arrange = () => helms.forEach((helm) => helm.seat(seated.indexOf(helm)));
  seated.forEach((_, index) =>
    seats.take(index + 1, (source, pad) => seated[index].steer(source, pad)),
  );
  for (const helm of helms) {
    const options = helms.map(({ name }) => element("option", {}, name));
    const menu = element("select", { "aria-label": "Helm at this seat" }, ...options);
    menu.value = helm.name;
    menu.onchange = () => {
      const chosen = helms[menu.selectedIndex];
      const swapped = seated.map((it) => (it === helm ? chosen : it === chosen ? helm : it));
      seated.splice(0, seated.length, ...swapped);
      menu.value = helm.name;
      arrange();
      onChange();
    };
    helm.menu.append(menu);
  }
  arrange();
  return seated;
}

/**
 * @param {Post[]} craft
 * @param {(text: string) => void} type
 */
function createStandDown(craft, type) {
  const title = element("option", { value: "", hidden: "" }, "Stand down");
  const options = craft.map(({ name, number }) =>
    element("option", { value: `d${number.toString(16)}` }, name),
  );
  const menu = element("select", { "aria-label": "Stand down" }, title, ...options);
  menu.onchange = () => {
    type(menu.value);
    menu.value = "";
  };
  return menu;
}
