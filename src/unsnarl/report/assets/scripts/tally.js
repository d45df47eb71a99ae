// Counting and grouping.

export function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export const largestFirst = (groups) => [...groups].sort((a, b) => b[1].length - a[1].length);

/** The first and last time among some messages, or two nulls. */
export function timeSpan(messages) {
  let [start, end] = [null, null];
  for (const { time } of messages) {
    if (time === null) continue;
    if (start === null || time < start) start = time;
    if (end === null || time > end) end = time;
  }
  return [start, end];
}

function median(values) {
  if (!values.length) return null;
  const sorted = Float64Array.from(values).sort();
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** How some questions fared. Those of unknown status count neither for nor against the rate. */
export function answerFigures(questions) {
  const known = questions.filter((question) => question.status !== "unknown");
  const unanswered = known.filter((question) => question.status === "unanswered").length;
  return {
    asked: questions.length,
    unanswered,
    rate: known.length ? 1 - unanswered / known.length : null,
    wait: median(questions.map((question) => question.wait).filter((wait) => wait !== null)),
  };
}
