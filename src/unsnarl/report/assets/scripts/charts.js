// Activity over time, and over the hours of the week. Steps are of wall time.

import { el, svg } from "./dom.js";
import { DAY, HOUR, WALL, counted, isoDay, number, wallTime, zoneName } from "./format.js";
import { changed } from "./state.js";
import { timeSpan } from "./tally.js";

const MOST_BARS = 100;
const MONDAY = 4 * DAY; // The first one of 1970.
const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

const fixedStep = (name, length, label, tick = label) => ({
  name,
  label,
  tick,
  indexOf: (time) => Math.floor((time - MONDAY) / length),
  startOf: (index) => index * length + MONDAY,
});

const calendarStep = (name, months, label) => ({
  name,
  label,
  tick: label,
  indexOf(time) {
    const date = new Date(time * 1000);
    return Math.floor((12 * date.getUTCFullYear() + date.getUTCMonth()) / months);
  },
  startOf: (index) => new Date(0).setUTCFullYear(0, index * months) / 1000,
});

export const MONTHS = calendarStep("month", 1, WALL.month);
const STEPS = [
  fixedStep("minute", 60, WALL.moment, WALL.clock),
  fixedStep("10 minutes", 600, WALL.moment, WALL.clock),
  fixedStep("hour", HOUR, WALL.moment),
  fixedStep("6 hours", 6 * HOUR, WALL.moment, WALL.day),
  fixedStep("day", DAY, WALL.day),
  fixedStep("week", 7 * DAY, WALL.day),
  MONTHS,
  calendarStep("year", 12, (time) => isoDay(time).slice(0, 4)),
];

/** The filters that choose one step of time. */
export function datesOf(step, index) {
  return { from: isoDay(step.startOf(index)), to: isoDay(step.startOf(index + 1) - 1) };
}

const highest = (counts) => counts.reduce((top, count) => Math.max(top, count), 0);

/** Takes at least one message, or `{time, count}` for several. A bar is a link to its days. */
export function activityChart(messages) {
  const moments = messages.map(({ time, count = 1 }) => ({ time: wallTime(time), count }));
  const [start, end] = timeSpan(moments);
  const step =
    STEPS.find((each) => each.indexOf(end) - each.indexOf(start) < MOST_BARS) ?? STEPS.at(-1);
  const first = step.indexOf(start);
  const counts = Array(step.indexOf(end) - first + 1).fill(0);
  for (const { time, count } of moments) counts[step.indexOf(time) - first] += count;
  const peak = highest(counts);
  const describe = (index) =>
    `${step.label(step.startOf(first + index))}: ${counted(counts[index], "message")}`;

  const bars = counts.map((count, index) => {
    const height = count && Math.max((100 * count) / peak, 1.5);
    // The date fields do the same for the keyboard, without a hundred tab stops.
    return svg(
      "a",
      { href: changed(datesOf(step, first + index)), tabindex: -1 },
      svg("title", {}, describe(index)),
      svg("rect", { class: "reach", x: index, width: 1, height: 100 }),
      svg("rect", { class: "value", x: index + 0.1, width: 0.8, y: 100 - height, height }),
    );
  });
  const ticks = [0, counts.length >> 1, counts.length - 1].map((index) =>
    step.tick(step.startOf(first + index)),
  );
  return el(
    "figure.activity",
    {},
    el(
      "figcaption",
      {},
      `Messages per ${step.name}. The busiest was ${describe(counts.indexOf(peak))}.`,
    ),
    svg(
      "svg",
      { viewBox: `0 0 ${counts.length} 100`, preserveAspectRatio: "none", "aria-hidden": "true" },
      bars,
    ),
    el(
      "div.ticks",
      {},
      [...new Set(ticks)].map((tick) => el("span", {}, tick)),
    ),
  );
}

/** Takes the same as `activityChart`. */
export function weekChart(messages) {
  const hours = 7 * 24;
  const counts = Array(hours).fill(0);
  for (const { time, count = 1 } of messages)
    counts[((Math.floor((wallTime(time) - MONDAY) / HOUR) % hours) + hours) % hours] += count;
  const peak = highest(counts);
  const name = (index) => `${WEEKDAYS[Math.floor(index / 24)]} ${WALL.clock((index % 24) * HOUR)}`;

  const cells = counts.map((count, index) => {
    const place = {
      x: 30 + 14 * (index % 24),
      y: 18 * Math.floor(index / 24),
      width: 12,
      height: 16,
      rx: 2.5,
    };
    const shade = count
      ? { class: "value", opacity: 0.2 + (0.8 * count) / peak }
      : { class: "quiet" };
    return svg(
      "rect",
      { ...place, ...shade },
      svg("title", {}, `${name(index)}: ${number(count)}`),
    );
  });
  return el(
    "figure.week",
    {},
    el("figcaption", {}, `The busiest hour begins on ${name(counts.indexOf(peak))}, ${zoneName}.`),
    svg(
      "svg",
      { viewBox: "0 0 366 142", "aria-hidden": "true" },
      cells,
      WEEKDAYS.map((weekday, row) => svg("text", { y: 18 * row + 12 }, weekday)),
      [0, 6, 12, 18].map((hour) =>
        svg("text", { x: 30 + 14 * hour, y: 139 }, WALL.clock(hour * HOUR)),
      ),
    ),
  );
}
