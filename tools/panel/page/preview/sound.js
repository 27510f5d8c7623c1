// Plays one track at a time, as an exhibit's MP3 module does: an effect or a voice stops the music,
// which then starts from the top, and no effect cuts off a voice. Time is counted in the game's
// steps, so it passes with the sound off too.

import { createOutput } from "../sound/output.js";

/** @typedef {Awaited<ReturnType<typeof createPlayer>>} Player */

const MU = 255;
const SILENCE = 0;
/** The front panel's level at the arcade's volume. */
const GAIN = 0.45;

/**
 * @param {HTMLElement} muteButton
 * @param {Map<number, Uint8Array<ArrayBuffer>>} packed By number.
 * @param {number} sampleRate
 */
export async function createPlayer(muteButton, packed, sampleRate) {
  const { context, output } = createOutput(muteButton);
  const amplifier = new GainNode(context, { gain: GAIN });
  amplifier.connect(output);
  // The game stands still in a hidden tab.
  document.addEventListener("visibilitychange", () =>
    document.hidden ? context.suspend() : context.resume(),
  );
  /** @type {Map<number, AudioBuffer>} */
  const tracks = new Map();
  for (const [number, bytes] of packed) tracks.set(number, await unpack(bytes, sampleRate));

  /** @type {AudioBufferSourceNode | undefined} */
  let source;
  let music = SILENCE;
  /** Of the effect or the voice. */
  let leftMs = 0;
  let isSpeaking = false;

  /**
   * Returns the track's length in milliseconds.
   * @param {number} track
   * @param {boolean} loop
   */
  function play(track, loop) {
    const buffer = tracks.get(track);
    if (!buffer && track !== SILENCE) console.warn(`no track ${track >> 8}/${track & 0xff}`);
    source?.stop();
    source = buffer && new AudioBufferSourceNode(context, { buffer, loop });
    source?.connect(amplifier);
    source?.start();
    return 1000 * (buffer?.duration ?? 0);
  }

  return {
    /** @type {Record<string, (...values: number[]) => unknown>} */
    calls: {
      set_music(track) {
        if (track !== music && leftMs === 0) play(track, true);
        music = track;
      },
      play_effect(track, lengthMs) {
        if (isSpeaking) return;
        const wholeMs = play(track, false);
        leftMs = Math.max(lengthMs || wholeMs, 1);
      },
      play_voice(track) {
        [leftMs, isSpeaking] = [Math.max(play(track, false), 1), true];
      },
      is_speaking: () => isSpeaking,
    },
    /** @param {number} ms */
    advance(ms) {
      if (leftMs === 0) return;
      leftMs = Math.max(leftMs - ms, 0);
      isSpeaking &&= leftMs > 0;
      if (leftMs === 0 && music !== SILENCE) play(music, true);
    },
    stop() {
      [music, leftMs, isSpeaking] = [SILENCE, 0, false];
      play(SILENCE, false);
    },
  };
}

/**
 * Undoes src/preview/sound.rs.
 * @param {Uint8Array<ArrayBuffer>} packed
 * @param {number} sampleRate
 */
async function unpack(packed, sampleRate) {
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const codes = new Int8Array(await new Response(stream).arrayBuffer());
  const buffer = new AudioBuffer({ length: Math.max(codes.length, 1), sampleRate });
  const samples = buffer.getChannelData(0);
  codes.forEach((code, index) => {
    samples[index] = (Math.sign(code) * ((1 + MU) ** (Math.abs(code) / 127) - 1)) / MU;
  });
  return buffer;
}
