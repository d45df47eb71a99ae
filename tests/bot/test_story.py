"""The same story on every platform, with `unsnarl bot PLATFORM` running as a process."""

from datetime import UTC, datetime

import pytest

import unsnarl

from .town import ON_CYCLING, ON_DATABASES, ON_GARDENS, ON_PAYROLL, PRIVATE, chatter
from .worlds.base import ADMIN, PEOPLE, running_bot, wait

PINGS = " @everyone @room <!channel>"


@pytest.mark.timeout(600)
@pytest.mark.parametrize("platform", ["slack", "discord", "irc", "matrix"])
def test_a_nudge_its_answer_and_what_is_learned(platform, request, export, guard, tmp_path):
    world, log = request.getfixturevalue(platform), tmp_path / "bot.log"
    how = {"environment": guard.environment(world.port)}

    with running_bot(world, log, "--history", export, **how):
        assert "Only an admin" in world.command("ada", "on")
        world.say("ada", "cycling", ON_GARDENS)
        wait(lambda: "Shadowed" in log.read_text())
        assert "Nudges are on" in world.command(ADMIN, "on")
        # So short a history leaves a budget for only two nudges.
        world.command(ADMIN, "sensitivity high")

        world.drop()
        world.say("bo", "garden", ON_DATABASES)
        (nudge,) = wait(lambda: world.nudges("bo"))
        assert "#database" in nudge.text
        assert "postgres" in nudge.text

    # Or cy's copy of bo's question would pass for a reply to it, and prove nothing.
    unsnarl.write(chatter("garden", datetime.now(UTC)), export)
    with running_bot(world, log, "--history", export, **how) as bot:
        assert "I will remember" in world.press("bo", nudge, "It belongs here")
        # These would be nudged, but for bo's answer, and for a channel that cy cannot see.
        world.say("cy", "garden", ON_DATABASES)
        world.say("cy", "cycling", ON_PAYROLL)
        assert PRIVATE not in world.command("cy", f"where should I ask {ON_PAYROLL}")
        assert f"Try #{PRIVATE}" in world.command(ADMIN, f"where should I ask {ON_PAYROLL}")

        said = world.say("di", "database", ON_CYCLING + PINGS)
        (nudge,) = wait(lambda: world.nudges("di"))
        assert "Reposted in #cycling" in world.press("di", nudge, "Move it")
        (repost,) = wait(lambda: world.posts("cycling"))
        assert repost.startswith("di wrote in #database")
        assert ON_CYCLING in repost
        assert "@everyone" not in repost
        assert "@room" not in repost

        assert "2 sent, 1 in shadow mode; 1 moved, 1 belonged" in world.command(ADMIN, "status")
        counts = [len(getattr(world, "hints", world.nudges)(person)) for person in PEOPLE]
        assert dict(zip(PEOPLE, counts, strict=True)) == {
            ADMIN: 0,
            "ada": 0,
            "bo": 1,
            "cy": 0,
            "di": 1,
        }
        if platform == "irc":
            world.sign_in(ADMIN, "")
            assert "Only an admin" in world.command(ADMIN, "pause")
        else:
            assert "http" in repost
            world.delete("di", said)
            world.command("di", "status")
        bot.terminate()
        assert bot.wait(90) == 0

    assert (guard.refused(), guard.processes()) == ([], 2)
    stored = b"".join(path.read_bytes() for path in (tmp_path / "data").glob("store.sqlite*"))
    assert (b"adjust a bike" in stored) == (platform == "irc")
    for private in ("postgres", "Failed", "Traceback", *world.secrets.values()):
        assert private not in log.read_text()
