// The messages between the page and the server, as in src/protocol.rs.

/**
 * A device, as its model describes it. The model's `details` can add more.
 * @typedef {object} Device
 * @property {string} name
 * @property {string} kind
 * @property {string[]} [readings] Their keys.
 * @property {number} [min] Of its control, as is the next.
 * @property {number} [max]
 * @property {number} [width] Of its picture, as is the next.
 * @property {number} [height]
 * @property {number} [leds] The length of its chain of LEDs.
 * @property {boolean} [plays_tones]
 * @property {boolean} [uses_air]
 */

/**
 * @typedef {{ name: string }} Plan A scene, and whatever else its module needs.
 * @typedef {(typeof TEAMS)[number]} Team
 */

/**
 * @typedef {object} Exhibit
 * @property {string} name
 * @property {string} title
 * @property {number} main
 * @property {BoardNode[]} nodes
 * @property {Plan | null} scene
 * @property {number} max_tab_bytes
 * @property {number | null} longest_gif_s Null if there is no display.
 */

/**
 * @typedef {object} BoardNode
 * @property {string} name
 * @property {boolean} hand_held
 * @property {Device[]} devices
 * @property {Record<string, string[]>} faults
 */

/**
 * @typedef {object} Process
 * @property {string} name
 * @property {string} state
 * @property {number} restarts
 * @property {number} faults
 * @property {number} syscalls
 */

/**
 * @typedef {object} DeviceStatus
 * @property {string | null} fault
 * @property {Record<string, unknown>} readings
 */

/**
 * @typedef {{ name: string, sticky: boolean }} InstalledApp
 * @typedef {object} NodeStatus
 * @property {boolean} powered
 * @property {number} resets
 * @property {Process[]} processes
 * @property {InstalledApp[]} apps What its flash holds, even while it is off.
 * @property {Record<string, DeviceStatus>} devices
 */

/**
 * @typedef {{ loss: number, duplication: number, corruption: number }} Air
 * @typedef {object} Status
 * @property {number} now_ms The board's time.
 * @property {number | null} speed
 * @property {string[]} complaints
 * @property {string[]} past_complaints
 * @property {Air} air
 * @property {NodeStatus[]} nodes
 */

/**
 * What is true now of a build, an install, a game that crashes or a debugger.
 * @typedef {object} Banner
 * @property {"working" | "waiting" | "done" | "failed" | "stopped"} stage
 * @property {string} summary
 * @property {number | null} percent
 * @property {string} detail
 */

/**
 * @typedef {object} Track
 * @property {number} folder
 * @property {number} file
 * @property {string} title
 * @property {number} since_s The board's time when its start was first heard.
 * @property {number} length_s
 * @property {boolean} looping
 * @typedef {{ track: Track | null, volume: number, missing?: string[] }} Sound
 * @typedef {{ node: number, device: string, at_s: number, hz: number }} Tone A new pitch, or 0.
 * @typedef {{ node: number, channels: number, rate: number, samples: Int16Array }} Audio
 */

/**
 * The level of each of a node's inputs, lamps, motors and probes, by name.
 * @typedef {Record<string, number>} Levels
 * @typedef {{ node: number, width: number, height: number, bytes: Uint8Array }} Patch
 * @typedef {{ x: number, y: number, across: number, down: number }} Area
 * @typedef {{ rgb: Uint8Array, changed: Area[] }} Picture
 */

/**
 * @typedef {({ type: "exhibit" } & Exhibit)
 *   | ({ type: "status" } & Status)
 *   | { type: "banners", banners: Banner[] }
 *   | { type: "levels", nodes: Levels[] }
 *   | { type: "strips", nodes: (number[][] | null)[] }
 *   | { type: "world", world: never }
 *   | { type: "sounds", now_s: number, nodes: (Sound | null)[] }
 *   | { type: "console", node: number, text: string }
 *   | ({ type: "tone" } & Tone)
 *   | ({ type: "audio" } & Audio)
 *   | ({ type: "picture" } & Patch)} Update
 */

/**
 * `hold` lasts until `release` or until the tab goes; `set` stays, as a knob does.
 * @typedef {{ type: "hold" | "set", input: string, level: number }
 *   | { type: "release", input: string }
 *   | { type: "keys" | "app_keys", text: string }
 *   | { type: "byte", device: string, byte: number }
 *   | { type: "crash" | "boot", process: string }
 *   | { type: "uninstall", app: string }
 *   | { type: "fault", device: string, is: string }
 *   | { type: "air", hazard: keyof Air, percent: number }
 *   | { type: "power", on: boolean }} Command
 * @typedef {(command: Command) => void} Send
 */

/** The most that an analog input can read. */
export const FULL_SCALE = 4095;
export const TEAMS = /** @type {const} */ (["red", "blue"]);

/**
 * @param {string | ArrayBuffer} data
 * @returns {Update}
 */
export function decode(data) {
  if (typeof data === "string") return JSON.parse(data);
  const header = new DataView(data);
  const [isAudio, node, third, fourth] = [0, 2, 4, 6].map((at) => header.getUint16(at, true));
  return isAudio
    ? { type: "audio", node, channels: third, rate: fourth, samples: new Int16Array(data, 8) }
    : { type: "picture", node, width: third, height: fourth, bytes: new Uint8Array(data, 8) };
}
