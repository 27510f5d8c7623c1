// The Ethernet socket, whose cable can be pulled out and put back.

/** @import { Site, View } from "./index.js" */
import { element, setText } from "../dom.js";

/** @typedef {{ link_mbit: number, address: string | null, refused: number }} Link */

/**
 * @param {{ name: string }} device
 * @param {Site} site
 * @returns {View}
 */
export function ethernet({ name }, { detailOf, send }) {
  let isPulled = false;
  const state = element("span", { class: "track" });
  const button = element("button", { class: "plain" });
  button.onclick = () =>
    send({ type: "fault", device: name, is: isPulled ? "none" : "cable-pulled" });
  detailOf(name).append(state, button);

  return {
    status({ devices }) {
      isPulled = devices[name].fault === "cable-pulled";
      setText(state, describe(/** @type {Link} */ (devices[name].readings)));
      setText(button, isPulled ? "Plug it in" : "Pull the cable");
    },
  };
}

/** @param {Link} link */
function describe({ link_mbit: megabits, address, refused }) {
  if (megabits === 0) return "No link";
  return [`${megabits} Mbit/s`, address, refused && `${refused} refused`]
    .filter(Boolean)
    .join(", ");
}
