import json
from random import Random

import pytest

SUBJECTS = {
    "bees": [
        "Honey bees live in colonies of many thousand workers.",
        "The workers gather nectar and pollen from flowers near the hive.",
        "They turn the nectar into honey and store it in wax combs.",
        "This honey feeds the colony through the winter.",
        "A strong hive makes more honey than the bees can eat.",
    ],
    "railway": [
        "The first railway across the mountains was opened in 1871.",
        "Its line climbed through eleven tunnels and over six bridges.",
        "Two steam locomotives were needed to pull each train.",
        "The line was later electrified, and the trains became faster.",
        "It still carries freight trains every day.",
    ],
    "chess": [
        "Chess is played by two players on a board of sixty-four squares.",
        "Each player begins the game with sixteen pieces.",
        "The players take turns to move one piece.",
        "A player wins the game by trapping the other king.",
        "Many games between strong players end in a draw.",
    ],
}

ERRANDS = [
    [
        "I need a train to Leeds on Friday morning.",
        "There is a train at 8:15 and another at 9:40. Which train do you want?",
        "The 8:15 train, two tickets please.",
        "Your two train tickets to Leeds are booked.",
        "Which platform does the train leave from?",
        "It leaves from platform four.",
    ],
    [
        "Can you find me an Italian restaurant in the centre?",
        "There are three Italian restaurants there. What price range would you like?",
        "A cheap restaurant, with a table for four.",
        "I have reserved a table for four at the restaurant.",
        "Do they serve vegetarian food?",
        "Yes, the restaurant has a vegetarian menu.",
    ],
    [
        "What will the weather be like in Boston tomorrow?",
        "Tomorrow it will be cold and windy in Boston.",
        "Is it going to rain or snow?",
        "There is a small chance of snow in the evening.",
        "How cold will it get?",
        "The temperature will fall to minus three.",
    ],
]


@pytest.fixture(scope="session")
def subjects():
    return [" ".join(sentences) for sentences in SUBJECTS.values()]


@pytest.fixture(scope="session")
def wall(subjects):
    """Three subjects with no break between them."""
    return " ".join(subjects)


@pytest.fixture(scope="session")
def dialogue():
    """Three errands of six turns each, in one recorded thread."""
    turns = [turn for errand in ERRANDS for turn in errand]
    return [
        {
            "id": f"m{at}",
            "channel": "desk",
            "time": f"2024-03-05T09:{at:02}:00Z",
            "author": ("Ada Quill", "Agent")[at % 2],
            "text": turn,
            "root": "m0",
        }
        | ({"reply_to": f"m{at - 1}"} if at else {})
        for at, turn in enumerate(turns)
    ]


@pytest.fixture
def export(dialogue, tmp_path):
    path = tmp_path / "desk.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in dialogue))
    return path


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """A small set whose segments are its subjects, in any order and of any length."""
    folder, rng = tmp_path_factory.mktemp("subjects"), Random(0)
    for split, count in {"train": 40, "dev": 8, "test": 8}.items():
        documents = [
            [
                [sentence, int(at == 0)]
                for subject in rng.sample(list(SUBJECTS.values()), 3)
                for at, sentence in enumerate(subject[: rng.randint(2, 5)])
            ]
            for _ in range(count)
        ]
        (folder / f"{split}.jsonl").write_text("".join(json.dumps(d) + "\n" for d in documents))
    return folder
