// An iButton probe, with a red key and a blue one to touch to it. A key's level is its serial.

/** @import { Site, View } from "./index.js" */
/** @import { Send, Team } from "../protocol.js" */
import { element } from "../dom.js";
import { TEAMS } from "../protocol.js";

/**
 * Each player has a key of each colour. Odd serials are red.
 * @param {number} player
 * @param {Team} team
 */
export function serialOf(player, team) {
  return 0x1200 + 2 * player + Number(team === "red");
}

/**
 * A tap, which the server stretches until the firmware has read the key.
 * @param {Send} send
 * @param {string} input
 * @param {number} serial
 */
export function touch(send, input, serial) {
  send({ type: "hold", input, level: serial });
  send({ type: "release", input });
}

/**
 * @param {{ name: string }} device
 * @param {Site} site
 * @param {number} player Whose keys they are.
 * @param {(team: Team) => void} [onTouch]
 * @returns {View}
 */
export function ibutton({ name }, { deck, label, send }, player = 0, onTouch) {
  const fobs = TEAMS.map((team) => {
    const title = `Touch the ${team} key`;
    const fob = element("button", { class: "fob", "data-team": team, "aria-label": title, title });
    fob.onclick = () => {
      touch(send, name, serialOf(player, team));
      onTouch?.(team);
    };
    return fob;
  });
  const caption = element("span", {}, label(name));
  const group = { class: "gauge probe", role: "group", "aria-label": label(name) };
  deck.append(element("div", group, ...fobs, caption));
  return {
    levels: (levels) =>
      TEAMS.forEach((team, index) =>
        fobs[index].setAttribute("aria-pressed", String(levels[name] === serialOf(player, team))),
      ),
  };
}
