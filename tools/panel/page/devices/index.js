// The module that shows each kind of device. A new kind is one file and one line here.

/** @import { Device, Levels, NodeStatus, Picture, Send } from "../protocol.js" */
/** @import { Seats } from "../input/seats.js" */
import { analog } from "./analog.js";
import { button } from "./button.js";
import { gamepad } from "./gamepad.js";
import { hub75 } from "./hub75.js";
import { led } from "./led.js";

/**
 * What all nodes share.
 * @typedef {object} Cabinet
 * @property {HTMLElement} stage For what a visitor looks at.
 * @property {HTMLElement} deck For what a visitor touches.
 * @property {boolean} shared Whether there is more than one node.
 * @property {Seats} seats
 * @property {AbortSignal} signal Fires when the page is about to be rebuilt.
 */

/**
 * What a device has of its own node.
 * @typedef {object} Card
 * @property {HTMLElement} onBoard For the Nucleo's own parts.
 * @property {HTMLElement} readouts For figures.
 * @property {(name: string) => string} label A device's name, made unique in the cabinet.
 * @property {Send} send
 * @typedef {Cabinet & Card} Site
 */

/**
 * The updates that a device wants.
 * @typedef {object} View
 * @property {(levels: Levels) => void} [levels]
 * @property {(status: NodeStatus) => void} [status]
 * @property {(picture: Picture) => void} [picture]
 */

/** @type {Record<string, (device: never, site: Site) => View>} */
const KINDS = { analog, button, gamepad, hub75, led };

/**
 * @param {Device} device
 * @param {Site} site
 */
export function mountDevice(device, site) {
  return KINDS[device.kind](/** @type {never} */ (device), site);
}
