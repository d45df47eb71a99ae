"""What is particular to Discord."""

from .worlds.base import running_bot, wait


def test_threads_are_read_and_deleted_whatever_one_channel_refuses(discord, kept, tmp_path):
    from .worlds.discord import THREAD

    discord.closed.add("database")
    discord.said("ada", "garden", "aphids?")
    discord.said("ada", THREAD, "", type=21)  # Discord's stand-in for the thread's first message.
    discord.said("bo", THREAD, "use soap")
    with running_bot(discord, tmp_path / "bot.log"):
        wait(lambda: kept() == ["aphids?", "use soap"])
        discord.delete_thread()
        wait(lambda: kept() == ["aphids?"])
