// Plays a device's square waves, as far apart as they were by the board's clock.

/** @import { Tone } from "../protocol.js" */

/** A square wave is piercing. */
const GAIN = 0.15;
/** A tone is played this long after it arrives, so that its end is here in time. */
const LEAD_S = 0.03;
const MAX_LEAD_S = 0.15;

/**
 * @param {AudioContext} context
 * @param {AudioNode} output
 * @param {AbortSignal} signal
 */
export function createTones(context, output, signal) {
  const oscillator = new OscillatorNode(context, { type: "square" });
  const gate = new GainNode(context, { gain: 0 });
  oscillator.connect(gate).connect(output);
  let isStarted = false;
  signal.addEventListener("abort", () => isStarted && oscillator.stop());
  /** How far the board's clock is behind the speaker's. */
  let lagS = -Infinity;
  let latest = { whenS: 0, hz: 0 };

  /** @type {(whenS: number, hz: number) => void} */
  function schedule(whenS, hz) {
    latest = { whenS: Math.max(whenS, latest.whenS), hz };
    if (hz > 0) oscillator.frequency.setValueAtTime(hz, latest.whenS);
    gate.gain.setValueAtTime(hz > 0 ? GAIN : 0, latest.whenS);
  }

  return {
    /** @param {Tone} tone */
    play({ at_s, hz }) {
      if (context.state !== "running") return;
      if (!isStarted) oscillator.start();
      isStarted = true;
      const leadS = at_s + lagS - context.currentTime;
      if (hz > 0 && (leadS < 0 || leadS > MAX_LEAD_S)) lagS = context.currentTime + LEAD_S - at_s;
      schedule(at_s + lagS, hz);
    },
    hush: () => void (latest.hz > 0 && schedule(context.currentTime, 0)),
  };
}
