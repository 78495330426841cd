// Line drawings on a grid of 24.

import { svg } from "../dom.js";

const RING = "M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18";
const PATHS = {
  runs: "M9 6h11M9 12h11M9 18h11M4.5 6h.01M4.5 12h.01M4.5 18h.01",
  inbox: "M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5",
  flows: "M6 3h8l5 5v13H6zM14 3v5h5M9.5 13h6M9.5 17h4",
  schedules: "M4 6h16v14H4zM4 10.5h16M8 3.5v4M16 3.5v4",
  chains: "M10 14l4-4M11 7l1.5-1.5a4.2 4.2 0 0 1 6 6L17 13M13 17l-1.5 1.5a4.2 4.2 0 0 1-6-6L7 11",
  workers: "M4 4h16v7H4zM4 13h16v7H4zM7.5 7.5h.01M7.5 16.5h.01",
  people: "M9 4.5a3.5 3.5 0 1 0 0 7a3.5 3.5 0 0 0 0-7M3 20a6 6 0 0 1 12 0M16 5a3.2 3.2 0 0 1 0 6.2M18 15a6 6 0 0 1 3 5",
  ok: `${RING}M8.2 12.4l2.6 2.6l5-5.6`,
  failed: `${RING}M9 9l6 6M15 9l-6 6`,
  unknown: `${RING}M9.6 9.6a2.5 2.5 0 1 1 3.6 2.2c-.8.5-1.2 1-1.2 1.7M12 16.6h.01`,
  invalid: "M12 4l9 16H3zM12 10v4.5M12 17.2h.01",
  waiting: `${RING}M10 9v6M14 9v6`,
  running: "M12 3a9 9 0 1 0 9 9",
  queued: `${RING}M12 7.5V12l3 2`,
  skipped: `${RING}M8.5 12h7`,
  play: "M8 5l11 7l-11 7z",
  plus: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13a6.5 6.5 0 0 0 0-13M15.5 15.5L20 20",
  download: "M12 4v11M7.5 11l4.5 4.5l4.5-4.5M5 20h14",
  picture: "M4 5h16v14H4zM4 16l5-5l4 4l2-2l5 5M15.5 9h.01",
  model: "M11 4l2 6l6 2l-6 2l-2 6l-2-6l-6-2l6-2zM19 3v4M17 5h4",
  heal: "M9 4h6v5h5v6h-5v5H9v-5H4V9h5z",
  lock: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  pointer: "M5 4l14 6.5l-6 2.5l-2.5 6z",
  next: "M5 12h14M14 7l5 5l-5 5",
  fold: "M9 6l6 6l-6 6",
  theme: `${RING}M12 3v18M12 8l6.5-2M12 13l8.7-2.5M12 18l8.3-2.5`,
  leave: "M10 4H5v16h5M10 12h10M16 8l4 4l-4 4",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export const icon = (name) =>
  svg(
    "svg",
    { class: `icon icon-${name}`, viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: PATHS[name] }),
  );
