// Turns the data that `contents.py` wrote into objects that point at each other.

import { timeSpan } from "./tally.js";

export const HUES = 7;

/** Gives each conversation the colour that its channel has gone longest without. */
function assignHues(conversations) {
  const lastUses = new Map();
  for (const conversation of conversations) {
    const { channel, messages, size } = conversation;
    if (size === 1) continue;
    if (!lastUses.has(channel)) lastUses.set(channel, Array(HUES).fill(-1));
    const lastUse = lastUses.get(channel);
    conversation.hue = lastUse.indexOf(Math.min(...lastUse));
    lastUse[conversation.hue] = messages.at(-1).position;
  }
}

export function openArchive(data) {
  const channels = data.channels.map((name, index) => ({ name, index }));
  const people = data.people.map((name, index) => ({ name, index }));
  const messageAt = new Map();

  const conversations = data.conversations.map(([channel, title, rows], index) => {
    const conversation = { index, channel: channels[channel], title, questions: [], hue: "none" };
    conversation.messages = rows.map((row) => {
      const [position, id, text, time, author, parent, parentScore, threadScore, more] = row;
      const message = { position, id, text, time, author: people[author], conversation };
      messageAt.set(position, message);
      return Object.assign(message, { parent, parentScore, threadScore }, more);
    });
    conversation.confirmations = [];
    [conversation.start, conversation.end] = timeSpan(conversation.messages);
    conversation.system = conversation.messages.every((message) => message.system);
    // The web app sends parts of conversations, with the facts of each whole.
    return Object.assign(conversation, { size: rows.length }, data.wholes?.[index]);
  });
  for (const message of messageAt.values()) message.parent = messageAt.get(message.parent) ?? null;

  for (const record of data.questions) {
    const asked = messageAt.get(record.asked);
    const rest = record.rest.flatMap((position) => messageAt.get(position) ?? []);
    asked.question = { ...record, asked, rest, answer: messageAt.get(record.answer) ?? null };
    asked.conversation.questions.push(asked.question);
    if (asked.question.answer) asked.question.answer.isAnswer = true;
  }
  for (const reply of messageAt.values()) {
    if (!reply.confirms) continue;
    const [question, byAsker] = [messageAt.get(reply.confirms[0]), reply.confirms[1]];
    reply.conversation.confirmations.push({ question, answer: reply.parent, reply, byAsker });
    reply.parent.verdict = byAsker ? "Confirmed answer" : "Seconded answer";
  }
  assignHues(conversations);
  const sources = (data.receipt?.sources ?? []).map(([name]) => name);
  return { ...data, sources, channels, people, conversations, messageAt };
}
