// The kinds of device that have a view of their own. Any other kind gets the default view.

/** @import { Audio, Device, Levels, NodeStatus, Picture, Send, Sound, Tone } from "../protocol.js" */
/** @import { Seats } from "../input/seats.js" */
/** @import { Speaker } from "../speaker.js" */
import { beam } from "./beam.js";
import { button } from "./button.js";
import { coin } from "./coin.js";
import { defaultViews } from "./default.js";
import { encoder } from "./encoder.js";
import { ethernet } from "./ethernet.js";
import { gamepad } from "./gamepad.js";
import { output, pwm, servo } from "./gauges.js";
import { ht16k33 } from "./ht16k33.js";
import { hub75 } from "./hub75.js";
import { ibutton } from "./ibutton.js";
import { keys } from "./keys.js";
import { led } from "./led.js";
import { litButtons } from "./lit-buttons.js";
import { max7219 } from "./max7219.js";
import { mp3 } from "./mp3.js";
import { nesPad } from "./nes-pad.js";
import { nt35510 } from "./nt35510.js";
import { sdCard } from "./sd-card.js";
import { serial } from "./serial.js";
import { vs1053 } from "./vs1053.js";
import { ws2812 } from "./ws2812.js";
import { xbee } from "./xbee.js";

/**
 * What all nodes share.
 * @typedef {object} Cabinet
 * @property {HTMLElement} stage For what a visitor looks at.
 * @property {HTMLElement} deck For what a visitor touches. A hand-held node's is its own case.
 * @property {boolean} shared Whether there is more than one node.
 * @property {Seats} seats
 * @property {() => Speaker} speaker
 * @property {(process: string) => boolean} isStarted Whether any node has started it.
 * @property {(node: number) => void} open Opens that node's card, and closes the others.
 * @property {AbortSignal} signal Fires when the link is lost.
 */

/**
 * What a device has of its own node.
 * @typedef {object} Card
 * @property {number} place The node's place in the exhibit.
 * @property {HTMLElement} onBoard For the Nucleo's own parts.
 * @property {HTMLElement} readouts For figures.
 * @property {HTMLElement} summary For what shows while the card is closed.
 * @property {(name: string) => HTMLElement} detailOf For what shows beside a device's faults.
 * @property {(name: string) => string} label A device's name, made unique in the cabinet.
 * @property {() => boolean} isHeard Whether the page plays its sound.
 * @property {Send} send
 * @typedef {Cabinet & Card} Site
 */

/**
 * The updates that a device wants.
 * @typedef {object} View
 * @property {(levels: Levels) => void} [levels]
 * @property {(status: NodeStatus) => void} [status]
 * @property {(picture: Picture) => void} [picture]
 * @property {(colours: number[][]) => void} [strip]
 * @property {(sound: Sound, nowS: number) => void} [sound]
 * @property {(tone: Tone) => void} [tone]
 * @property {(audio: Audio) => void} [audio]
 */

/** @type {Record<string, ((device: never, site: Site) => View) | undefined>} */
const KINDS = {
  beam,
  button,
  coin,
  encoder,
  ethernet,
  gamepad,
  ht16k33,
  hub75,
  ibutton,
  keys,
  led,
  "lit-buttons": litButtons,
  max7219,
  mp3,
  "nes-pad": nesPad,
  nt35510,
  output,
  pwm,
  "sd-card": sdCard,
  serial,
  servo,
  vs1053,
  ws2812,
  xbee,
};

/**
 * @param {Device} device
 * @param {Site} site
 */
export function mountDevice(device, site) {
  return KINDS[device.kind]?.(/** @type {never} */ (device), site) ?? defaultViews(device, site);
}
