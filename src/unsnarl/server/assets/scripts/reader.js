// What the app adds to an open conversation: corrections, further pages, and "asked before".

import { el, isolated } from "/report/scripts/dom.js";
import { excerpt, moment, percent } from "/report/scripts/format.js";
import { changed } from "/report/scripts/state.js";
import { details, statusBadge } from "/report/scripts/widgets.js";
import { ask, attempt } from "./api.js";
import { openCorrections } from "./correcting.js";
import { quotation } from "./editors.js";
import { viewData } from "./excerpt.js";

/** The conversation of a message, or null. */
export async function openConversation(at) {
  const data = await viewData("reader", { at });
  const conversation = data.archive.messageAt.get(at)?.conversation;
  if (!conversation) return null;
  conversation.personCount = data.personCount;
  for (const message of conversation.messages) {
    const onclick = attempt(() => openCorrections(message.position));
    message.tool = () => el("button.link", { onclick }, "Correct");
  }
  return { ...data, conversation };
}

export function earlierQuestions(found) {
  const item = ({ number, status, score, question, answer }) =>
    el(
      "li.question",
      {},
      el(
        "a.asked",
        { href: `#view=conversations&at=${number}` },
        isolated(excerpt(question.text, 240)),
      ),
      quotation(answer),
      details(
        statusBadge({ status }),
        question.channel && isolated(`#${question.channel}`),
        question.time && moment(Date.parse(question.time) / 1000),
        `${percent(Math.min(score, 1))} alike`,
      ),
    );
  return found.length ? [el("h3", {}, "Asked before"), el("ol.items", {}, found.map(item))] : [];
}

export function readerExtras({ conversation, earlier, later }) {
  const turn = (at, label) => at && el("a", { href: changed({ at }) }, label);
  const similar = el("section.asked-before");
  const { position } = conversation.questions[0]?.asked ?? conversation.messages[0];
  attempt(async () =>
    similar.append(...earlierQuestions(await ask(`/api/messages/${position}/asked-before`))),
  )();
  const turns = [turn(earlier, "← Earlier messages"), turn(later, "Later messages →")];
  return [el("p.turns", {}, turns), similar];
}
