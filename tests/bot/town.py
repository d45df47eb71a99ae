"""An invented workspace whose channels keep to their subjects."""

from datetime import timedelta
from random import Random

from unsnarl import Message

SUBJECTS = {
    "database": "postgres index query vacuum replica schema migration transaction sql backup",
    "garden": "tomatoes compost seedlings mulch pruning roses aphids soil watering greenhouse",
    "cycling": "derailleur saddle tyres brakes handlebars pedals gears helmet puncture chain",
    "payroll": "salary bonus pension payslip overtime tax invoice expenses wages allowance",
}
#: On every platform, only the admin is in this one.
PRIVATE = "payroll"
_FRAMES = (
    "how do I fix the {} when the {} has {}?",
    "any advice on {} and {} before the {} today",
    "my {} {} needs some {} again this week",
)

ON_DATABASES = "hi all, does anyone know why my postgres query ignores the index after a migration?"
ON_CYCLING = "hello, can anyone tell me how to adjust a bike derailleur so the chain changes gears?"
ON_GARDENS = "hi, does anyone know how to keep aphids off the tomatoes and roses in my garden?"
ON_PAYROLL = "hello, does anyone know why my payslip shows no overtime, bonus or pension on salary?"


def history(end):
    """Openers by newcomers, an hour apart, up to two days before `end`."""
    random, names = Random(0), list(SUBJECTS) * 70
    return [
        Message(
            id=f"old{n}",
            channel=name,
            time=end - timedelta(hours=len(names) + 48 - n),
            author=f"person{n}",
            text=random.choice(_FRAMES).format(*random.sample(SUBJECTS[name].split(), 3)),
        )
        for n, name in enumerate(names)
    ]


def chatter(channel, time):
    """Enough of a bot's posts to push all earlier talk in a channel out of sight."""
    return [
        Message(id=f"tick{n}", channel=channel, time=time, author="clock", text="tick", bot=True)
        for n in range(130)
    ]
