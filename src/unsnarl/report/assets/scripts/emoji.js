// Slack and Zulip export emoji by name. These are the usual ones; others keep their names.

const NAMED = `
  👍 +1 thumbsup thumbs_up, 👎 -1 thumbsdown thumbs_down, ❤️ heart, 🎉 tada, 👀 eyes, 😂 joy,
  😄 smile, 🙂 slightly_smiling_face simple_smile, 😃 smiley, 😉 wink, 😆 laughing, 😅 sweat_smile,
  😛 stuck_out_tongue, 😕 confused, 😞 disappointed, 😢 cry, 🤔 thinking_face thinking, 🤷 shrug,
  🙏 pray, 👏 clap, 🙌 raised_hands, 👋 wave, 👌 ok_hand, 💪 muscle, 🔥 fire, 🚀 rocket, 💯 100,
  ✅ white_check_mark check, ✔️ heavy_check_mark check_mark, ❌ x, ⚠️ warning, ➕ heavy_plus_sign`;

const EMOJI = new Map(
  NAMED.split(",").flatMap((entry) => {
    const [emoji, ...names] = entry.trim().split(" ");
    return names.map((name) => [name, emoji]);
  }),
);

export const emojiNamed = (name) => EMOJI.get(name.split("::")[0]) ?? name;

export function withEmoji(text) {
  return text.replace(/:([\w+-]{1,24}):(?!\d)/g, (written, name) => EMOJI.get(name) ?? written);
}
