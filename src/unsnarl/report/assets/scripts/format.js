// Numbers, times and names as the reader sees them. Times are seconds since 1970.

export const HOUR = 3600;
export const DAY = 24 * HOUR;

/** UTC, unless the reader's own was chosen. */
export let zoneName = "UTC";
export const setZone = (name) => (zoneName = name);

/** What a clock in that zone reads, as if in UTC, so that every day has the same length. */
export function wallTime(time) {
  return zoneName === "UTC" ? time : time - 60 * new Date(time * 1000).getTimezoneOffset();
}

function wallFormat(options) {
  const format = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...options });
  return (time) => format.format(time * 1000);
}

/** These take wall times. */
export const WALL = {
  clock: wallFormat({ hour: "2-digit", minute: "2-digit" }),
  day: wallFormat({ day: "numeric", month: "short", year: "numeric" }),
  month: wallFormat({ month: "short", year: "numeric" }),
  moment: (time) => `${WALL.day(time)}, ${WALL.clock(time)}`,
};

const inZone = (format) => (time) => (time === null ? "" : format(wallTime(time)));
export const clock = inZone(WALL.clock);
export const day = inZone(WALL.day);
export const moment = inZone(WALL.moment);
export const isoTime = (time) => new Date(time * 1000).toISOString().replace(".000", "");
export const isoDay = (time) => isoTime(time).slice(0, 10);

export function period(start, end) {
  return day(start) === day(end) ? day(start) : `${day(start)} to ${day(end)}`;
}

export function duration(seconds) {
  if (seconds === null) return "–";
  if (seconds < 60) return "< 1 min";
  if (seconds < 90 * 60) return `${Math.round(seconds / 60)} min`;
  return seconds < 2 * DAY
    ? `${Math.round(seconds / HOUR)} h`
    : `${Math.round(seconds / DAY)} days`;
}

export const number = new Intl.NumberFormat("en-GB").format;
export const percent = (share) => (share === null ? "–" : `${Math.round(100 * share)}%`);

export function counted(count, one, many = `${one}s`) {
  return `${number(count)} ${count === 1 ? one : many}`;
}

export function excerpt(text, length) {
  const line = text
    .slice(0, 4 * length)
    .replace(/```\w*/g, " ")
    .replace(/\s+/g, " ")
    .trim();
  return line.length > length ? `${line.slice(0, length).trimEnd()}…` : line;
}

export const channelName = ({ name }) => (name === null ? "(no channel)" : `#${name}`);
export const personName = ({ name }) => name ?? "(no name)";
