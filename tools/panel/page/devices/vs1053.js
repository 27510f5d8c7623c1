// A VS1053: the page plays what reached it, and counts the times that it ran dry.

/** @import { Site, View } from "./index.js" */
import { element, setText } from "../dom.js";
import { HEARING_NOTES } from "../speaker.js";

/** @typedef {{ playing: string | null, attenuation_db: number, underruns: number }} Decoder */

/**
 * @param {{ name: string }} device
 * @param {Site} site
 * @returns {View}
 */
export function vs1053({ name }, { detailOf, summary, speaker, signal }) {
  const player = speaker().stream(signal);
  const readouts = [detailOf(name), summary].map((parent) => {
    const format = element("span", { class: "track", role: "note", "aria-label": "Decoding" });
    const count = element("dd");
    const tally = element("div", {}, element("dt", {}, "underruns"), count);
    parent.append(format, element("dl", { class: "tally" }, tally));
    return { format, count };
  });
  const loudness = element("span", { class: "hint" });
  detailOf(name).append(loudness);

  return {
    audio: player.play,
    status({ devices }) {
      const decoder = /** @type {Decoder} */ (devices[name].readings);
      const { playing, underruns, attenuation_db } = decoder;
      player.attenuate(attenuation_db);
      setText(loudness, `${-attenuation_db} dB${HEARING_NOTES[speaker().hearing()]}`);
      for (const { format, count } of readouts) {
        setText(format, playing ?? "Silent");
        format.classList.toggle("playing", playing !== null);
        setText(count, underruns.toLocaleString("en"));
        count.classList.toggle("raised", underruns > 0);
      }
    },
  };
}
