// The coloured lines beside the log: one strand for each conversation, through all its messages.

import { svg } from "./dom.js";
import { grouped } from "./tally.js";

const MOST_LANES = 10;
const KNOT_DROP = 15; // From the top of a row to the middle of its first line.
const BEND = 22;

/** Gives each strand the first lane that is free for its whole length. */
function lanesOf(strands) {
  const busyUntil = [];
  return strands.map((knots) => {
    const free = busyUntil.findIndex((y) => y < knots[0]);
    const lane = free < 0 ? busyUntil.length : free;
    busyUntil[lane] = knots.at(-1);
    return lane % MOST_LANES;
  });
}

/** Runs straight down between close knots, and swings out to its lane to pass other rows. */
function strandPath(knots, follows, x, laneX) {
  const stretch = (y, index) => {
    const from = knots[index];
    if (follows[index + 1]) return `V${y}`;
    const bend = Math.min(BEND, (y - from) / 2);
    const out = `C${x} ${from + bend * 0.7} ${laneX} ${from + bend * 0.3} ${laneX} ${from + bend}`;
    return `${out}V${y - bend}C${laneX} ${y - bend * 0.3} ${x} ${y - bend * 0.7} ${x} ${y}`;
  };
  return `M${x} ${knots[0]}${knots.slice(1).map(stretch).join("")}`;
}

/** Draws into `canvas`. `rows` are `{conversation, node}`, from the top of the page down. */
export function drawStrands(canvas, rows) {
  const placed = rows.map(({ conversation, node }, index) => ({
    conversation,
    y: node.offsetTop + KNOT_DROP,
    follows: rows[index - 1]?.conversation === conversation,
  }));
  const strands = [...grouped(placed, ({ conversation }) => conversation)];
  const knotsOf = (own) => own.map(({ y }) => y);
  const lanes = lanesOf(strands.map(([, own]) => knotsOf(own)));
  const x = canvas.clientWidth - 8;
  const gap = Math.min(14, (x - 10) / (Math.max(...lanes) + 1));

  const drawn = strands.map(([conversation, own], index) => {
    const path = strandPath(
      knotsOf(own),
      own.map(({ follows }) => follows),
      x,
      x - 8 - gap * (lanes[index] + 1),
    );
    return svg(
      "g",
      { class: `hue-${conversation.hue}`, "data-conversation": conversation.index },
      svg("path", { d: path }),
      own.map(({ y }) => svg("circle", { cx: x, cy: y, r: 4.5 })),
    );
  });
  canvas.replaceChildren(...drawn);
}
