// Builds the page for the exhibit that the server describes, and hands each update to its part.

/** @import { Exhibit, Status, Update } from "./protocol.js" */
import { mountBoard } from "./board.js";
import { byId, element, setText } from "./dom.js";
import { createSeats } from "./input/seats.js";
import { connect } from "./link.js";

/** Below this share of real time, a player can feel it. */
const SLOW = 0.95;

const send = connect(update, showLost);

/** @type {ReturnType<typeof mountBoard>[]} */
let boards = [];
let mounted = new AbortController();

/** @param {Update} message */
function update(message) {
  switch (message.type) {
    case "exhibit":
      return mount(message);
    case "status":
      return showStatus(message);
    case "levels":
      return message.nodes.forEach((levels, node) => boards[node].levels(levels));
    case "console":
      return boards[message.node].print(message.text);
    case "picture":
      return boards[message.node].picture(message);
  }
}

/**
 * Starts afresh at every connection, since the server may now be running another exhibit.
 * @param {Exhibit} exhibit
 */
function mount(exhibit) {
  mounted.abort();
  mounted = new AbortController();
  const [stage, deck] = [byId("stage"), byId("deck")];
  stage.replaceChildren();
  deck.replaceChildren();

  const { signal } = mounted;
  const shared = exhibit.nodes.length > 1;
  const cabinet = { stage, deck, shared, seats: createSeats(signal), signal };
  boards = exhibit.nodes.map((node, index) =>
    mountBoard(node, cabinet, (command) => send(index, command)),
  );
  byId("boards").replaceChildren(...boards.map((board) => board.root));

  document.title = `${exhibit.title} · Tockade`;
  setText(byId("title"), exhibit.title);
  setText(byId("link"), "Live");
  document.body.dataset.link = "live";
  byId("notice").hidden = true;
}

/** @param {Status} status */
function showStatus({ speed, complaints, nodes }) {
  setText(byId("speed"), speed === null ? "" : `${speed.toFixed(2)}× real time`);
  byId("speed").classList.toggle("slow", speed !== null && speed < SLOW);
  nodes.forEach((status, node) => boards[node].status(status));

  const list = byId("complaints");
  list.hidden = complaints.length === 0;
  if (list.textContent !== complaints.join("")) {
    list.replaceChildren(...complaints.map((text) => element("p", {}, text)));
  }
}

/** @param {string} reason */
function showLost(reason) {
  // Retries fail without a reason, and must not wipe out the one that the server gave.
  if (document.body.dataset.link === "lost" && !reason) return;
  document.body.dataset.link = "lost";
  setText(byId("link"), "Reconnecting");
  setText(byId("speed"), "");
  setText(byId("notice"), `The link is lost. ${reason || "Is tockade run still going?"}`);
  byId("notice").hidden = false;
}
