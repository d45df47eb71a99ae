"""The bundled model keeps its quality on the development sets."""

import json

import pytest

import unsnarl


def test_ubuntu_dev(cli, data):
    run = cli("evaluate", "threads", data / "threads/ubuntu-irc", "--json")
    scores = json.loads(run.out)["scores"]["ubuntu dev"]
    assert scores["link_f1"] >= 74
    assert scores["one_to_one"] >= 82
    assert scores["calibration_error"] <= 4


@pytest.mark.parametrize(
    ("folder", "name", "floor"), [("gitter", "gitter dev", 88), ("other-irc", "other-irc dev", 62)]
)
def test_other_communities(data, folder, name, floor):
    assert unsnarl.evaluate("threads", data / "threads" / folder)[name]["one_to_one"] >= floor
