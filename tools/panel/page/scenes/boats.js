// The radio boats: the pond, the admiral's panel, the dock, and a helm for each of two seats.

/** @import { Helm, Post } from "./helm.js" */
/** @import { Scene, Setting } from "./index.js" */
/** @import { Chart, Water } from "./pond.js" */
/** @import { Exhibit, Team } from "../protocol.js" */
import { hub75 } from "../devices/hub75.js";
import { serialOf, touch } from "../devices/ibutton.js";
import { element } from "../dom.js";
import { KEY_SETS } from "../input/keyboard.js";
import { TEAMS } from "../protocol.js";
import { createDock } from "./dock.js";
import { createHelm, teamOf } from "./helm.js";
import { mountKeypad } from "./keypad.js";
import { createPond } from "./pond.js";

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
  const dock = createDock(craft, sendTo);
  const helms = postsOf(exhibit, "helm").map((post) =>
    createHelm(post, sendTo(post.place), (team) => pickUp(post.number, team), signal),
  );
  const seated = seat(helms, seats, () => guide());
  deck.append(...helms.map((helm) => helm.root));

  /** @type {Pick<Water, "players" | "free_boats">} */
  let water = { players: [], free_boats: [] };
  /** The number of the helm that a key was last touched to. */
  let lastTouched = 0;
  /** @param {Helm | undefined} helm */
  const playerAt = (helm) => water.players.find((player) => player.helm === helm?.number);
  /** The helm that the advice is for. */
  const own = () => {
    const people = seated.filter((helm) => !helm.isBot);
    return people.find((helm) => helm.number === lastTouched) ?? people.at(0);
  };

  /** @type {(number: number, team: Team) => void} */
  function pickUp(number, team) {
    lastTouched = number;
    dock.pickUp(number, team);
    guide();
  }

  const play = element("button", { class: "play" }, "Take a boat against a bot");
  const invitation = element(
    "p",
    { class: "invitation" },
    play,
    "or touch a key to a helm, then to a boat",
  );
  play.onclick = () => {
    const helm = own();
    const free = craft.filter(({ number }) => water.free_boats.includes(number));
    const boat = free.find(({ number }) => number === helm?.number) ?? free.at(0);
    if (!helm || !boat) return;
    // Odd helms are red, as they are for bots. A bot takes whichever team is short.
    const serial = serialOf(helm.number, TEAMS[1 - (helm.number % 2)]);
    for (const { place } of [helm, boat]) touch(sendTo(place), "key", serial);
    if (helms.some((it) => it.isBot)) return;
    helms.find((it) => it !== helm && playerAt(it)?.needs === "key")?.setBot(true);
  };

  function guide() {
    const helm = own();
    const player = playerAt(helm);
    const isIdle = player?.needs === "key" && !helm?.isBeingTouched;
    invitation.hidden = !isIdle || water.free_boats.length === 0;
    dock.show(player, water.free_boats);
  }
  guide();

  const pond = createPond(chart);
  const scoreboard = element("div", { class: "sign" });
  stage.append(
    element("div", { class: "basin" }, pond.root, invitation),
    element("div", { class: "quay" }, scoreboard, dock.root),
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
      const berth = dock.berths[craft.findIndex((it) => it.place === site.place)];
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
    /** @param {Water} latest */
    show(latest) {
      water = latest;
      pond.show(latest);
      guide();
    },
  };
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
