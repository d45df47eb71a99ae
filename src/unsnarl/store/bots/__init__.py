"""What bots keep: their settings, the messages that they heard, and their nudges.

It lies apart from the archive, so a bot's retention limit never deletes what was imported, and one
workspace is never quoted in another. What is barred from the archive is barred here too.
"""
