"""What is particular to Discord."""

from .worlds.base import running_bot, wait


def test_threads_are_read_and_deleted_whatever_one_channel_refuses(discord, kept, tmp_path):
    from .worlds.discord import THREAD

    discord.closed.add("database")
    asked = ["hello", "my roses", "are covered", "aphids?"]
    for text in asked:
        discord.said("ada", "garden", text)
    discord.said("ada", THREAD, "", type=21)  # Discord's stand-in for the thread's first message.
    discord.said("bo", THREAD, "use soap")
    with running_bot(discord, tmp_path / "bot.log"):
        wait(lambda: "use soap" in kept())
        assert kept() == [*asked, "use soap"]
        discord.delete_thread()
        wait(lambda: kept() == asked)
