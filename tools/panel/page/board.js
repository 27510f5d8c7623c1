// One node: its card of power switch, processes and console, and the devices wired to it.

/** @import { BoardNode, Levels, NodeStatus, Picture, Send } from "./protocol.js" */
/** @import { Cabinet } from "./devices/index.js" */
import { createConsole } from "./console.js";
import { mountDevice } from "./devices/index.js";
import { element, setText } from "./dom.js";
import { createProcessTable } from "./processes.js";

/**
 * @param {BoardNode} node
 * @param {Cabinet} cabinet
 * @param {Send} send
 */
export function mountBoard(node, cabinet, send) {
  const model = element("span", { class: "model" }, "Nucleo-F429ZI");
  const resets = element("span", { class: "resets" });
  const onBoard = element("div", { class: "on-board" });
  const readouts = element("div", { class: "readouts" });
  const processes = createProcessTable(send);
  const terminal = createConsole(send);
  const power = element("button", { class: "power", role: "switch" }, "Power");
  power.onclick = () => send({ type: "power", on: power.getAttribute("aria-checked") !== "true" });

  const root = element(
    "section",
    { class: "board", "aria-label": `Node ${node.name}` },
    element("header", {}, element("h2", {}, node.name), model, resets, onBoard, power),
    readouts,
    processes.root,
    terminal.root,
  );
  /** @param {string} name */
  const label = (name) => (cabinet.shared ? `${node.name}.${name}` : name);
  const views = node.devices.map((device) =>
    mountDevice(device, { ...cabinet, onBoard, readouts, label, send }),
  );

  return {
    root,
    print: terminal.print,
    /** @param {Levels} levels */
    levels: (levels) => views.forEach((view) => view.levels?.(levels)),
    /** @param {Picture} picture */
    picture: (picture) => views.forEach((view) => view.picture?.(picture)),
    /** @param {NodeStatus} status */
    status(status) {
      power.setAttribute("aria-checked", String(status.powered));
      setText(resets, `${status.resets} reset${status.resets === 1 ? "" : "s"}`);
      processes.show(status);
      views.forEach((view) => view.status?.(status));
    },
  };
}
