// Builds the page for the exhibit that the server describes, and hands each update to its part.

/** @import { Exhibit, NodeStatus, Send, Status, Update } from "./protocol.js" */
/** @import { Cabinet } from "./devices/index.js" */
/** @import { Speaker } from "./speaker.js" */
import { mountAir } from "./air.js";
import { mountBoard } from "./board.js";
import { mountComplaints } from "./complaints.js";
import { byId, element, setText } from "./dom.js";
import { createSeats } from "./input/seats.js";
import { showBanners, showFailure } from "./job.js";
import { connect } from "./link.js";
import { hasStarted } from "./processes.js";
import { mountScene } from "./scenes/index.js";
import { createSpeaker } from "./speaker.js";
import { mountTools } from "./tools.js";

/** Below this share of real time, a player can feel it. */
const SLOW = 0.95;
/** The height of the main node's closed card, which stays at the top of the list, and a gap. */
const PINNED_PX = 52;

/** With more nodes than this, a closed card shrinks to its name. */
const FEW_NODES = 4;

const send = connect(update, showLost);
const showComplaints = mountComplaints(byId("complaints"));

/** @type {ReturnType<typeof mountBoard>[]} */
let boards = [];
/** @type {ReturnType<typeof mountAir>} */
let showAir;
/** @type {ReturnType<typeof mountScene>} */
let scene = null;
/** @type {ReturnType<typeof mountTools>} */
let tools;
/** @type {NodeStatus[]} */
let statuses = [];
/** @type {Speaker | undefined} Made when first needed, and kept, as is the browser's leave to play. */
let speaker;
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
    case "strips":
      return message.nodes.forEach((colours, node) => colours && boards[node].strip(colours));
    case "world":
      return scene?.show(message.world);
    case "sounds":
      return message.nodes.forEach((it, node) => it && boards[node].sound(it, message.now_s));
    case "tone":
      return boards[message.node].tone(message);
    case "audio":
      return boards[message.node].audio(message);
    case "banners":
      showStopped(message.banners.some(({ stage }) => stage === "stopped"));
      return showBanners(message.banners);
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
  mounted = new AbortController();
  const [stage, deck] = [byId("stage"), byId("deck")];
  stage.replaceChildren();
  deck.replaceChildren();
  byId("mute").hidden = byId("keypad").hidden = true;
  document.body.dataset.scene = exhibit.scene?.name ?? "";

  /** @type {Cabinet} */
  const cabinet = {
    stage,
    deck,
    shared: exhibit.nodes.length > 1,
    seats: createSeats(mounted.signal),
    speaker: () => (speaker ??= createSpeaker(byId("mute"))),
    isStarted,
    open,
    signal: mounted.signal,
  };
  /** @type {(node: number) => Send} */
  const sendTo = (node) => (command) => send(node, command);
  scene = mountScene(exhibit, { ...cabinet, keypad: byId("keypad"), sendTo });
  boards = exhibit.nodes.map((node, place) =>
    mountBoard(node, place, cabinet, scene, sendTo(place)),
  );
  byId("boards").classList.toggle("many", boards.length > FEW_NODES);
  const cards = boards.map((board) => board.root);
  byId("boards").replaceChildren(...cards.splice(exhibit.main, 1), ...cards);
  tools = mountTools(exhibit, mounted.signal);
  open(exhibit.main);

  const air = byId("air");
  air.replaceChildren(element("h2", {}, "Air"));
  air.hidden = !exhibit.nodes.some((node) => node.devices.some((device) => device.uses_air));
  showAir = mountAir(air, sendTo(exhibit.main));

  document.title = `${exhibit.title} · Tockade`;
  setText(byId("title"), exhibit.title);
  showStopped(false);
  byId("notice").hidden = true;
}

/** @param {number} node */
function open(node) {
  tools.aimAt(node);
  boards.forEach((board, place) => board.setOpen(place === node));
  if (boards.length > FEW_NODES) return;
  byId("boards").scrollTo({ top: boards[node].root.offsetTop - PINNED_PX });
}

/** @param {string} process */
function isStarted(process) {
  const processes = statuses.flatMap((node) => node.processes);
  return processes.some(({ name, state }) => name === process && hasStarted(state));
}

/** @param {Status} status */
function showStatus({ now_ms, speed, complaints, past_complaints = [], air, nodes }) {
  tools.tick(now_ms);
  setText(byId("speed"), speed === null ? "" : `${speed.toFixed(2)}× real time`);
  byId("speed").classList.toggle("slow", speed !== null && speed < SLOW);
  statuses = nodes;
  showAir(air);
  nodes.forEach((status, node) => boards[node].status(status));
  showComplaints(complaints, past_complaints);
}

/** @param {boolean} isStopped Whether a debugger has stopped the exhibit's time. */
function showStopped(isStopped) {
  setText(byId("link"), isStopped ? "Stopped" : "Live");
  document.body.dataset.link = isStopped ? "stopped" : "live";
  if (isStopped) setText(byId("speed"), "");
  speaker?.hold(isStopped);
}

/** @param {string} reason */
function showLost(reason) {
  mounted.abort();
  // Retries fail without a reason, and must not wipe out the one that the server gave.
  if (document.body.dataset.link === "lost" && !reason) return;
  document.body.dataset.link = "lost";
  showBanners([]);
  showFailure(null);
  showComplaints([], []);
  setText(byId("link"), "Reconnecting");
  setText(byId("speed"), "");
  setText(byId("notice"), `The link is lost. ${reason || "Is tockade run still going?"}`);
  byId("notice").hidden = false;
}
