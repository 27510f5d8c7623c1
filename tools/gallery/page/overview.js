// The top of the page: the state of the links, the headline, and a tile for each health.

/** @import { Board, Health, List } from "./protocol.js" */
import { byId, element, setText } from "./dom.js";
import { mark } from "./marks.js";
import { HEALTHS } from "./protocol.js";
import { HEALTH_WORDS, capitalised, counted, isoDay, moment, number, playsOn } from "./words.js";

/**
 * @param {(health: Health) => void} onChoose
 * @returns {(boards: Board[], only: Health | null) => void}
 */
export function createOverview(onChoose) {
  const tiles = HEALTHS.map((health) => {
    const figure = element("strong");
    const label = element("span", {}, mark(health), HEALTH_WORDS[health]);
    const root = element("button", { class: "tile", "data-kind": health }, figure, label);
    root.onclick = () => onChoose(health);
    byId("tiles").append(root);
    return { health, figure, root };
  });

  return (boards, only) => {
    const count = (/** @type {Health} */ health) =>
      boards.filter((it) => it.health === health).length;
    for (const { health, figure, root } of tiles) {
      setText(figure, number(count(health)));
      root.ariaPressed = String(health === only);
      root.classList.toggle("empty", count(health) === 0);
      root.hidden = health === "unknown" && count(health) === 0 && only !== health;
    }
    const troubled = count("down") + count("attention");
    setText(byId("headline"), headline(boards.length, troubled, count("unknown")));
    document.title = `${troubled ? `(${troubled}) ` : ""}Tockade gallery`;

    const today = isoDay(new Date());
    const plays = boards.reduce((sum, board) => sum + playsOn(board, today), 0);
    const inUse = boards.filter(
      (it) => it.visitor_playing && !["down", "unknown"].includes(it.health),
    );
    setText(
      byId("today"),
      `${counted(plays, "play")} today · ${number(inUse.length)} being played now`,
    );
  };
}

/** @type {(all: number, troubled: number, unknown: number) => string} */
function headline(all, troubled, unknown) {
  const ofAll = (/** @type {number} */ some) => `${number(some)} of ${counted(all, "exhibit")}`;
  if (all === 1 && unknown === 0) return `The exhibit ${troubled ? "needs a look" : "is well"}`;
  if (troubled > 0) return `${ofAll(troubled)} ${troubled === 1 ? "needs" : "need"} a look`;
  if (unknown > 0) return `No news of ${ofAll(unknown)}`;
  return `All ${number(all)} exhibits are well`;
}

/** @param {List} list */
export function showServer({ broker, problems }) {
  const alerts = problems.map(capitalised);
  if (!broker.connected) {
    alerts.unshift(
      `The server has had no link to its broker at ${broker.address} since ${moment(broker.since)}` +
        `${broker.problem ? `: ${broker.problem}` : ""}. The exhibits run on by themselves.`,
    );
  }
  showLink(
    broker.connected ? "live" : "no-broker",
    broker.connected ? "Live" : "No broker",
    alerts,
  );
}

/** @param {number} since */
export function showLostServer(since) {
  document.title = "(?) Tockade gallery";
  showLink("lost", "No server", [
    `The gallery's server has not answered since ${moment(since)}, so this page is out of date. ` +
      "Check that tockade gallery is running. The page keeps trying.",
  ]);
}

/** @type {(state: string, word: string, alerts: string[]) => void} */
function showLink(state, word, alerts) {
  document.body.dataset.link = state;
  setText(byId("link"), word);
  if (byId("alerts").textContent !== alerts.join("")) {
    byId("alerts").replaceChildren(
      ...alerts.map((text) => element("p", {}, mark("attention"), text)),
    );
  }
}

/** @param {List} list Says how to add the first exhibit. */
export function showWelcome({ broker, key }) {
  const [, host, port] = /^(.*):(\d+)$/.exec(broker.address) ?? ["", broker.address, "1883"];
  const isLocal = /^(127\.|localhost$|\[::1\]$)/.test(host);
  const isEverywhere = ["0.0.0.0", "[::]"].includes(host);
  const address = isLocal
    ? `10.0.2.2:${port}`
    : isEverywhere
      ? `THIS-COMPUTER:${port}`
      : broker.address;
  setText(byId("wiring"), `net = { kind = "ethernet", broker = "${address}", key = "${key}" }`);
  setText(
    byId("reach"),
    isLocal
      ? `That address is for an emulated board, which “tockade run --reach ${port}” lets through. ` +
          "For a real board, give this computer's address, and start the gallery with “--broker-listen 0.0.0.0”."
      : "The key lets this gallery command the board. Without it, the board only reports.",
  );
}
