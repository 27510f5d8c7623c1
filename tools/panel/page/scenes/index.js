// The module that shows each scene, which is the world round an exhibit's devices.

/** @import { Cabinet, Site, View } from "../devices/index.js" */
/** @import { Device, Exhibit, Send } from "../protocol.js" */
import { balloons } from "./balloons.js";
import { boats } from "./boats.js";

/**
 * @typedef {object} Scene
 * @property {(device: Device, site: Site) => View | undefined} claim Shows a device in the scene.
 *   Those that it leaves get their plain views, on their nodes' cards.
 * @property {(world: never) => void} show Takes the state of the bench's model of the scene.
 * @property {(node: number) => boolean} isHeard
 */

/**
 * @typedef {Cabinet & { keypad: HTMLElement, sendTo: (node: number) => Send }} Setting
 */

/** @type {Record<string, (plan: never, exhibit: Exhibit, setting: Setting) => Scene>} */
const SCENES = { balloons, pond: boats };

/**
 * @param {Exhibit} exhibit
 * @param {Setting} setting
 */
export function mountScene(exhibit, setting) {
  const plan = exhibit.scene;
  return plan && SCENES[plan.name](/** @type {never} */ (plan), exhibit, setting);
}
