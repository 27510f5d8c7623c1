// The page's loudspeaker, on which each part that makes a sound has a channel.

/** @import { Sound, Track } from "./protocol.js" */
import { createOutput } from "./sound/output.js";
import { createStream } from "./sound/stream.js";
import { createTones } from "./sound/tones.js";

const FULL_VOLUME = 30;
/** A track that is joined this near its start is played whole, or an effect would lose its attack. */
const WHOLE_S = 0.05;
/** Further than this from the module's place, as after a stall, a track jumps to it. */
const MAX_DRIFT_S = 1;

/** @typedef {ReturnType<typeof createSpeaker>} Speaker */

/** What follows a part's volume. */
export const HEARING_NOTES = { on: "", muted: ", muted", blocked: ", press a key to hear" };

/** @param {HTMLElement} button */
export function createSpeaker(button) {
  const { context, output, hearing, hold } = createOutput(button);

  return {
    hearing,
    hold,
    /**
     * @param {number} node
     * @param {number[][]} effects The folder and file of each track to fetch beforehand.
     * @param {AbortSignal} signal Silences it for good.
     */
    channel(node, effects, signal) {
      button.hidden = false;
      return createChannel(context, output, createCard(context, node), effects, signal);
    },
    /** @param {AbortSignal} signal */
    tones(signal) {
      button.hidden = false;
      return createTones(context, output, signal);
    },
    /** @param {AbortSignal} signal */
    stream(signal) {
      button.hidden = false;
      return createStream(context, output, signal);
    },
  };
}

/**
 * Where a module has got to in a track.
 * @param {Track} track
 * @param {number} nowS The board's time.
 */
export function positionIn({ since_s, length_s, looping }, nowS) {
  return looping ? (nowS - since_s) % length_s : Math.min(nowS - since_s, length_s);
}

/**
 * Gives a node's tracks. Each is fetched once, or again if that failed.
 * @param {AudioContext} context
 * @param {number} node
 * @returns {(folder: number, file: number) => Promise<AudioBuffer | null>}
 */
function createCard(context, node) {
  /** @type {Map<string, Promise<AudioBuffer | null>>} */
  const tracks = new Map();

  /** @param {string} path */
  async function load(path) {
    try {
      return await context.decodeAudioData(await (await fetch(path)).arrayBuffer());
    } catch {
      tracks.delete(path);
      return null;
    }
  }

  return (folder, file) => {
    const path = `sound/${node}/${folder}/${file}`;
    const track = tracks.get(path) ?? load(path);
    tracks.set(path, track);
    return track;
  };
}

/**
 * Follows one MP3 module.
 * @param {AudioContext} context
 * @param {AudioNode} output
 * @param {ReturnType<typeof createCard>} card
 * @param {number[][]} effects
 * @param {AbortSignal} signal
 * @returns {(sound: Sound, nowS: number) => void}
 */
function createChannel(context, output, card, effects, signal) {
  const amplifier = new GainNode(context);
  amplifier.connect(output);
  const unfetched = [...effects];
  /** @type {{ key: string, lagS: number, source: AudioBufferSourceNode } | null} */
  let playing = null;

  function stop() {
    if (playing?.source.buffer) playing.source.stop();
    playing = null;
  }

  /**
   * @param {Track} track
   * @param {string} key
   * @param {number} lagS How far the board's clock is behind the speaker's.
   */
  async function play(track, key, lagS) {
    const source = new AudioBufferSourceNode(context, { loop: track.looping });
    playing = { key, lagS, source };
    const buffer = await card(track.folder, track.file);
    if (playing?.source !== source) return;
    if (!buffer) return stop();
    const position = positionIn(track, context.currentTime - lagS);
    source.buffer = buffer;
    source.connect(amplifier);
    source.start(0, position < WHOLE_S ? 0 : position);
  }

  signal.addEventListener("abort", stop);
  return ({ track, volume }, nowS) => {
    if (context.state !== "running") return stop();
    amplifier.gain.value = (volume / FULL_VOLUME) ** 2;
    const [key, lagS] = [JSON.stringify(track), context.currentTime - nowS];
    if (key !== playing?.key || Math.abs(lagS - playing.lagS) > MAX_DRIFT_S) {
      stop();
      if (track) void play(track, key, lagS);
    }
    for (const [folder, file] of unfetched.splice(0)) void card(folder, file);
  };
}
