// Listens to what a page plays through Web Audio.

/** @import { Page } from "playwright-core" */

/**
 * @typedef {{ offset: number, duration: number, gain: number, stopped: boolean }} Source
 * @typedef {object} Heard
 * @property {Source[]} sources Every one that was started, oldest first.
 * @property {number} peak Of the samples that have just gone to the loudspeaker.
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
    const { connect, start, stop } = AudioBufferSourceNode.prototype;

    Object.assign(AudioNode.prototype, {
      /** @type {(this: AudioNode, to: AudioNode) => AudioNode} */
      connect(to) {
        wires.set(this, to);
        if (to instanceof AudioDestinationNode) {
          Reflect.apply(connect, this, [(meter = new AnalyserNode(this.context))]);
        }
        return Reflect.apply(connect, this, [to]);
      },
    });
    AudioBufferSourceNode.prototype.start = function (when = 0, offset = 0) {
      const gain = /** @type {GainNode} */ (wires.get(this)).gain.value;
      const duration = this.buffer?.duration ?? 0;
      sources.set(this, { offset, duration, gain, stopped: false });
      start.call(this, when, offset);
    };
    AudioBufferSourceNode.prototype.stop = function (when = 0) {
      Object.assign(sources.get(this) ?? {}, { stopped: true });
      stop.call(this, when);
    };

    /** @returns {Heard} */
    function heard() {
      const samples = new Float32Array(2048);
      meter?.getFloatTimeDomainData(samples);
      const [state, text] = [meter?.context.state, document.body.innerText];
      return {
        sources: [...sources.values()],
        peak: Math.max(...samples.map(Math.abs)),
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
