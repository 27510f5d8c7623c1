// The Ethernet socket in real Chromium.

import { test } from "node:test";
import { openExhibit } from "./rig.js";

const { page } = await openExhibit(["ethernet.toml"]);
const socket = page.getByRole("group", { name: "net", exact: true });

test("the link and the address show, and the cable can be pulled and plugged in", async () => {
  await socket.getByText("100 Mbit/s, 10.0.2.15").waitFor();
  await socket.getByRole("button", { name: "Pull the cable" }).click();
  await socket.getByText("No link").waitFor();
  await socket.getByRole("button", { name: "Plug it in" }).click();
  await socket.getByText("100 Mbit/s").waitFor();
});
