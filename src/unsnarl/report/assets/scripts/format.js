// Numbers, times and names as the reader sees them. Times are seconds since 1970, shown in UTC.

export const HOUR = 3600;
export const DAY = 24 * HOUR;

function timeFormat(options) {
  const format = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...options });
  return (time) => (time === null ? "" : format.format(time * 1000));
}

export const clock = timeFormat({ hour: "2-digit", minute: "2-digit" });
export const day = timeFormat({ day: "numeric", month: "short", year: "numeric" });
export const month = timeFormat({ month: "short", year: "numeric" });
export const moment = (time) => (time === null ? "" : `${day(time)}, ${clock(time)}`);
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
