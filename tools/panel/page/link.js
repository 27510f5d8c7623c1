// The WebSocket to `tockade run`, which reconnects for as long as the page is open.

/** @import { Command, Update } from "./protocol.js" */
import { decode } from "./protocol.js";

const RETRY_MS = 1000;

/**
 * @param {(update: Update) => void} onUpdate
 * @param {(reason: string) => void} onLost `reason` is the server's, or empty.
 * @returns {(node: number, command: Command) => void} Drops commands while the link is down.
 */
export function connect(onUpdate, onLost) {
  /** @type {WebSocket} */
  let socket;

  function dial() {
    socket = new WebSocket(`ws://${location.host}/link`);
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => onUpdate(decode(data));
    socket.onclose = ({ reason }) => {
      onLost(reason);
      setTimeout(dial, RETRY_MS);
    };
  }

  dial();
  return (node, command) => {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ node, ...command }));
  };
}
