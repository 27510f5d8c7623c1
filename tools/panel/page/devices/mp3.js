// An MP3 module: the page plays what it plays, and says what that is.

/** @import { Site, View } from "./index.js" */
import { element, setText } from "../dom.js";
import { HEARING_NOTES, positionIn } from "../speaker.js";

/**
 * @param {{ name: string, effects: number[][] }} device
 * @param {Site} site
 * @returns {View}
 */
export function mp3({ name, effects }, { detailOf, isHeard, place, speaker, signal }) {
  const follow = speaker().channel(place, effects, signal);
  const title = element("span", { class: "track", role: "note", "aria-label": "Playing" });
  const progress = element("progress", { value: "0", "aria-label": "Position" });
  const loudness = element("span", { class: "hint" });
  const lack = element("span", { class: "track", role: "status", hidden: "" });
  detailOf(name).append(title, progress, loudness, lack);

  return {
    sound(sound, nowS) {
      follow(isHeard() ? sound : { ...sound, track: null }, nowS);
      const { track, volume, missing = [] } = sound;
      const number = track && `${padded(track.folder, 2)}/${padded(track.file, 3)}`;
      setText(title, track ? `${number} ${track.title}` : "Silent");
      title.classList.toggle("playing", track !== null);
      progress.value = track ? positionIn(track, nowS) / track.length_s : 0;
      setText(loudness, `Volume ${volume}${HEARING_NOTES[speaker().hearing()]}`);
      setText(lack, `Not on the card: ${missing.join(", ")}`);
      lack.hidden = missing.length === 0;
    },
  };
}

/**
 * @param {number} number
 * @param {number} places
 */
function padded(number, places) {
  return String(number).padStart(places, "0");
}
