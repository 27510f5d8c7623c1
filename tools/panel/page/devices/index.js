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
 * @property {Seats} seats
 * @property {AbortSignal} signal Fires when the page is about to be rebuilt.
 */

/**
 * Where a device can put itself: in the cabinet, or on its node's card.
 * @typedef {Cabinet & { onBoard: HTMLElement, readouts: HTMLElement, send: Send }} Site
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
