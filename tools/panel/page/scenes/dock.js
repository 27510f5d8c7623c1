// The dock: a button for each craft's key probe, and advice on what the player should do next.

/** @import { Post } from "./helm.js" */
/** @import { Send, Team } from "../protocol.js" */
import { serialOf, touch } from "../devices/ibutton.js";
import { element, setText } from "../dom.js";
import { TEAMS } from "../protocol.js";

/**
 * Whoever is at a helm, as the bench's scene sees them.
 * @typedef {object} Player
 * @property {number} helm
 * @property {number | null} key
 * @property {Team | null} team
 * @property {number | null} boat
 * @property {keyof typeof ADVICE} needs
 */

/** @typedef {{ helm: number, team: Team | null, boat: number | null, other?: Team }} Facts */

const AIM = "Drum to row, and pump water into the other team's goal while it is open.";

/** @satisfies {Record<string, (facts: Facts) => string>} */
const ADVICE = {
  helm_power: ({ helm }) => `Your helm is off. Switch helm${helm} on.`,
  craft_power: ({ boat }) => `Your boat is off. Switch craft${boat} on.`,
  admiral_power: () => "The admiral is off, so nobody keeps the score. Switch main on.",
  key: ({ helm }) => `Touch the red or the blue key on helm${helm}. ${AIM}`,
  boat: ({ team }) => `Now touch the ${team} key to a free boat.`,
  key_again_at_helm: ({ helm, team, boat }) =>
    `Your helm has lost its key. Touch the ${team} key on helm${helm} to get boat ${boat} back.`,
  key_again_at_craft: ({ team, boat }) =>
    `Your boat has lost its key. Touch the ${team} key to boat ${boat} again.`,
  opponent: ({ team, other }) =>
    `You are ${team}, and ${other} has no boat. Switch on another helm's Bot, or touch its ${other} key.`,
  bot: ({ team, other }) => `You are ${team}. The bot is taking a ${other} boat.`,
  start: ({ team }) =>
    `You are ${team}, and both teams are ready. If the scoreboard is waiting for the referee, press Start.`,
  nothing: ({ team, other }) =>
    `You are ${team}. Row up to the ${other} goal, face it, and pump while it is open. When yours is open, get in the way.`,
  patience: () => "The referee has stood your boat down for ten seconds.",
  reset: () => "The match is over. The boats will soon be free again, or at once after Hard reset.",
};

/**
 * @param {Post[]} craft
 * @param {(node: number) => Send} sendTo
 */
export function createDock(craft, sendTo) {
  /** @type {{ helm: number, key: number, team: Team } | null} Touched, and not yet read. */
  let pickedUp = null;
  /** @type {number | null} The serial that a click on a berth touches to its craft. */
  let inHand = null;

  const advice = element("p", { role: "status" });
  const berths = craft.map(({ name, number, place }) => {
    const berth = element("button", { "aria-label": `Touch the key to ${name}` }, String(number));
    berth.onclick = () => inHand !== null && touch(sendTo(place), "key", inHand);
    return berth;
  });
  const root = element(
    "div",
    { class: "dock" },
    element("h3", {}, "Dock"),
    element("div", {}, ...berths),
    advice,
  );

  return {
    root,
    berths,

    /** @type {(helm: number, team: Team) => void} */
    pickUp(helm, team) {
      pickedUp = { helm, key: serialOf(helm, team), team };
    },

    /**
     * @param {Player | undefined} player Nobody, if bots have the seated helms.
     * @param {number[]} freeBoats
     */
    show(player, freeBoats) {
      const isPairing = player?.needs === "key" || player?.needs === "boat";
      if (!isPairing || pickedUp?.helm !== player.helm || pickedUp.key === player.key) {
        pickedUp = null;
      }
      // A second key waits its turn at the helm's probe, and the player already holds that one.
      const holder = player && { ...player, ...pickedUp };
      const open = holder ? berthsFor(holder, freeBoats) : [];
      inHand = holder?.key ?? null;
      root.dataset.team = (open.length > 0 && holder?.team) || "";
      craft.forEach(({ number }, index) => (berths[index].disabled = !open.includes(number)));
      setText(advice, holder ? adviceFor(holder, open) : `Switch a Bot off to play. ${AIM}`);
    },
  };
}

/**
 * The boats that the player's key should touch now.
 * @param {Player} player
 * @param {number[]} freeBoats
 */
function berthsFor({ needs, boat }, freeBoats) {
  const own = boat === null ? [] : [boat];
  if (needs === "key_again_at_craft") return own;
  return needs === "boat" ? [...own, ...freeBoats] : [];
}

/**
 * @param {Player} player
 * @param {number[]} open
 */
function adviceFor(player, open) {
  if (player.needs === "boat" && open.length === 0) return "Every boat is taken or switched off.";
  return ADVICE[player.needs]({ ...player, other: TEAMS.find((team) => team !== player.team) });
}
