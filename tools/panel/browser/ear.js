// Listens to what a page plays through Web Audio.

/** @import { Page } from "playwright-core" */

/**
 * @typedef {{ offset: number, duration: number, cycles: number, gain: number, stopped: boolean }} Source
 * @typedef {object} Heard
 * @property {Source[]} sources Every one that was started, oldest first.
 * @property {number} peak Of the samples that have just gone to the loudspeaker.
 * @property {number} loudest Of all that have, so that a click cannot be missed.
 * @property {string} [state] Of the audio context.
 * @property {string} text All that the page says.
 */

/**
 * Call it before the page is loaded.
 * @param {Page} page
 */
export function tapAudio(page) {
  return page.addInitScript(() => {
    /** @type {Map<AudioNode, Source>} */
    const sources = new Map();
    /** @type {WeakMap<AudioNode, AudioNode>} */
    const wires = new WeakMap();
    /** @type {AnalyserNode | undefined} */
    let meter;
    const MEMORY = 32768;
    const { connect, start, stop } = AudioBufferSourceNode.prototype;

    Object.assign(AudioNode.prototype, {
      /** @type {(this: AudioNode, to: AudioNode) => AudioNode} */
      connect(to) {
        wires.set(this, to);
        if (to instanceof AudioDestinationNode) {
          Reflect.apply(connect, this, [
            (meter = new AnalyserNode(this.context, { fftSize: MEMORY })),
          ]);
        }
        return Reflect.apply(connect, this, [to]);
      },
    });
    AudioBufferSourceNode.prototype.start = function (when = 0, offset = 0) {
      const gain = /** @type {GainNode} */ (wires.get(this)).gain.value;
      const duration = this.buffer?.duration ?? 0;
      const wave = this.buffer?.getChannelData(0) ?? new Float32Array();
      const cycles = wave.filter((sample, index) => sample > 0 && wave[index - 1] <= 0).length;
      sources.set(this, { offset, duration, cycles, gain, stopped: false });
      start.call(this, when, offset);
    };
    AudioBufferSourceNode.prototype.stop = function (when = 0) {
      Object.assign(sources.get(this) ?? {}, { stopped: true });
      stop.call(this, when);
    };

    /** @param {number} count Of the latest samples. */
    function peakOf(count) {
      const samples = new Float32Array(MEMORY);
      meter?.getFloatTimeDomainData(samples);
      return samples.subarray(-count).reduce((peak, it) => Math.max(peak, Math.abs(it)), 0);
    }
    let loudest = 0;
    setInterval(() => (loudest = Math.max(loudest, peakOf(MEMORY))), 200);

    /** @returns {Heard} */
    function heard() {
      const [state, text] = [meter?.context.state, document.body.innerText];
      return {
        sources: [...sources.values()],
        peak: peakOf(2048),
        loudest,
        state,
        text,
      };
    }
    Object.assign(window, { heard });
  });
}

/**
 * Playwright's own ways of looking count as a user's gesture, which would let the page play.
 * @param {Page} page
 * @returns {Promise<Heard>}
 */
export async function hear(page) {
  const session = await page.context().newCDPSession(page);
  const { result } = await session.send("Runtime.evaluate", {
    expression: "heard()",
    returnByValue: true,
  });
  await session.detach();
  return result.value;
}
