from datetime import UTC, datetime, timedelta
from itertools import count
from random import Random

import pytest

from unsnarl import Message

SUBJECTS = {
    "database": "postgres index query vacuum replica schema migration transaction join backup",
    "garden": "tomatoes compost seedlings mulch pruning roses aphids soil watering greenhouse",
    "cycling": "derailleur saddle tyres brakes handlebars pedals gears helmet puncture chain",
    "random": "movie pizza holiday concert puzzle coffee cartoon birthday karaoke picnic",
}
FRAMES = (
    "how do I fix the {} when the {} has {}?",
    "any advice on {} and {} before {}",
    "my {} {} needs {} again",
)
START = datetime(2024, 1, 1, tzinfo=UTC)


@pytest.fixture(scope="session")
def post():
    """Makes an invented opener, by a newcomer, in one channel on the subject of another."""
    numbers = count()

    def make(channel, subject=None, seed=0, **fields):
        number, random = next(numbers), Random(seed)
        words = random.sample(SUBJECTS[subject or channel].split(), 3)
        usual = {
            "id": f"m{number}",
            "time": START + timedelta(hours=number),
            "author": f"person{number}",
            "text": random.choice(FRAMES).format(*words),
        }
        return Message(channel=channel, **usual | fields)

    return make


@pytest.fixture(scope="session")
def history(post):
    return [post(channel, seed=f"{channel}{n}") for n in range(130) for channel in SUBJECTS]
