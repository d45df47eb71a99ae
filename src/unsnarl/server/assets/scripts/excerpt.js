// Fetches a view's data, whose messages come as a small report of their own.

import { openArchive } from "/report/scripts/archive.js";
import { showSpelling } from "/report/scripts/spelling.js";
import { readState } from "/report/scripts/state.js";
import { ask, query } from "./api.js";

export async function viewData(name, state) {
  const data = await ask(`/views/${name}${query(state)}`);
  const archive = openArchive(data.excerpt);
  showSpelling(archive, readState());
  for (const [number, channel, person] of data.excerpt.numbers) {
    const { author, conversation } = archive.messageAt.get(number);
    [conversation.channel.index, author.index] = [channel, person];
  }
  const byNumber = new Map(archive.conversations.map((each) => [each.index, each]));
  // An import may have taken one away since the list was made.
  const among = (all) => (numbers) => numbers.map((number) => all.get(number)).filter(Boolean);
  const messagesOf = among(archive.messageAt);
  const questionsOf = (numbers) => messagesOf(numbers).flatMap(({ question }) => question ?? []);
  return { ...data, archive, messagesOf, questionsOf, conversationsOf: among(byNumber) };
}
