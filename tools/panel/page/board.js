// One node: its card of power switch, processes and console, and the devices wired to it.
//
// A closed card is one line, so that an exhibit of many nodes still fits.

/** @import { Audio, BoardNode, Levels, NodeStatus, Patch, Send, Sound, Tone } from "./protocol.js" */
/** @import { Cabinet } from "./devices/index.js" */
/** @import { Scene } from "./scenes/index.js" */
import { createConsole } from "./console.js";
import { mountDevice } from "./devices/index.js";
import { element, setText } from "./dom.js";
import { createParts } from "./parts.js";
import { createPatcher } from "./picture.js";
import { createProcessTable } from "./processes.js";

/**
 * @param {BoardNode} node
 * @param {number} place
 * @param {Cabinet} cabinet
 * @param {Scene | null} scene
 * @param {Send} send
 */
export function mountBoard(node, place, cabinet, scene, send) {
  const opener = element("button", {}, node.name);
  opener.onclick = () => cabinet.open(place);
  const model = element("span", { class: "model" }, "Nucleo-F429ZI");
  const resets = element("span", { class: "resets" });
  const summary = element("div", { class: "summary" });
  const onBoard = element("div", { class: "on-board" });
  const readouts = element("div", { class: "readouts" });
  const gauges = element("div", { class: "gauges" });
  const processes = createProcessTable(send);
  const parts = createParts(node.faults, send);
  const terminal = createConsole(send);
  const power = element("button", { class: "power", role: "switch" }, "Power");
  power.onclick = () => send({ type: "power", on: power.getAttribute("aria-checked") !== "true" });

  const heading = element("h2", {}, cabinet.shared ? opener : node.name);
  const root = element(
    "section",
    { class: "board", "aria-label": `Node ${node.name}` },
    element("header", {}, heading, model, resets, summary, onBoard, processes.shortcut, power),
    readouts,
    gauges,
    processes.root,
    parts.root,
    terminal.root,
  );

  const handHeld = element("div", { class: "hand-held" }, element("small", {}, node.name));
  if (node.hand_held) cabinet.deck.append(handHeld);
  const deck = node.hand_held ? handHeld : cabinet.deck;
  /** @param {string} name */
  const label = (name) => (cabinet.shared ? `${node.name}.${name}` : name);
  const card = { place, onBoard, readouts, summary, detailOf: parts.detailOf, label, send };
  const site = { ...cabinet, ...card, deck, isHeard: () => scene?.isHeard(place) ?? true };
  const plain = scene && !node.hand_held ? { ...site, deck: gauges, label: String } : site;
  const views = node.devices.flatMap((it) => scene?.claim(it, site) ?? mountDevice(it, plain));
  const patched = createPatcher();
  let levelsShown = "";

  return {
    root,
    print: terminal.print,
    /** @param {boolean} isOpen */
    setOpen(isOpen) {
      root.classList.toggle("closed", !isOpen);
      opener.setAttribute("aria-expanded", String(isOpen));
    },
    /** @param {Levels} levels */
    levels(levels) {
      // A change at one node of many is sent with the levels of them all.
      if (levelsShown === (levelsShown = JSON.stringify(levels))) return;
      views.forEach((view) => view.levels?.(levels));
    },
    /** @param {number[][]} colours */
    strip: (colours) => views.forEach((view) => view.strip?.(colours)),
    /** @param {Patch} patch */
    picture(patch) {
      const picture = patched(patch);
      views.forEach((view) => view.picture?.(picture));
    },
    /** @param {Tone} tone */
    tone: (tone) => views.forEach((view) => view.tone?.(tone)),
    /** @param {Audio} audio */
    audio: (audio) => views.forEach((view) => view.audio?.(audio)),
    /** @type {(sound: Sound, nowS: number) => void} */
    sound: (sound, nowS) => views.forEach((view) => view.sound?.(sound, nowS)),
    /** @param {NodeStatus} status */
    status(status) {
      power.setAttribute("aria-checked", String(status.powered));
      handHeld.classList.toggle("off", !status.powered);
      setText(resets, `${status.resets} reset${status.resets === 1 ? "" : "s"}`);
      processes.show(status);
      parts.show(status);
      views.forEach((view) => view.status?.(status));
    },
  };
}
