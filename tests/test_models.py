import json
import re
import shutil

import pytest

import unsnarl
from training import cards
from training.credits import CREDITS
from unsnarl.api.analysis import SAMPLE
from unsnarl.errors import ModelError, OutputError
from unsnarl.models import BUNDLED

STALE = "run `python -m training.cards`"
BUDGET_MB = {"encoder": 20, "language": 1, "tagger": 1.5}
BUDGET_MB |= {"normalize": 4, "routing": 1, "segments": 8, "stance": 6, "threads": 5}


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(BUNDLED / "threads", tmp_path / "copy")


def edit_manifest(folder, **changes):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


def test_bundled_models_are_inert_whole_credited_and_within_budget():
    for model in unsnarl.bundled_models():
        assert {path.suffix for path in model.folder.iterdir()} <= {".json", ".md", ".safetensors"}
        assert all(model.read(file) for file in model.manifest.files)
        assert model.manifest.data
        assert model.manifest.scores
        assert model.size <= BUDGET_MB[model.manifest.task] * 1e6


@pytest.mark.parametrize("model", unsnarl.bundled_models(), ids=lambda model: model.name)
def test_each_card_is_complete_and_current(model):
    manifest = model.manifest
    assert manifest == cards.finished(model), STALE
    assert (model.folder / "README.md").read_text("utf-8") == manifest.card(), STALE
    assert manifest.weaknesses
    for name, credit in manifest.data.items():
        assert credit == CREDITS.get(name, credit) or "model-labelled" in credit
        assert re.search("MIT|Apache|CC BY|PDDL|no licence stated|terms apply", credit), name


def test_the_page_of_cards_is_current():
    assert cards.PAGE.read_text("utf-8") == cards.page(), STALE


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda f: (f / "weights.safetensors").write_bytes(b"x"), "does not match its checksum"),
        (lambda f: (f / "vocabulary.json").unlink(), "vocabulary.json"),
        (lambda f: (f / "manifest.json").write_text("{"), "manifest.json"),
        (lambda f: (f / "manifest.json").unlink(), "No model at"),
        (lambda f: edit_manifest(f, format_version=99), "format version 99"),
        (lambda f: edit_manifest(f, task="stance"), "is for stance"),
        (lambda f: edit_manifest(f, method="magic"), "magic"),
        (lambda f: edit_manifest(f, features=["other"]), "other features"),
        (lambda f: edit_manifest(f, encoder={"name": "encoder", "checksum": "0"}), "other vectors"),
    ],
)
def test_a_wrong_or_damaged_model_is_refused(copy, damage, cause):
    damage(copy)
    with pytest.raises(ModelError, match=cause):
        list(unsnarl.threads(SAMPLE, model=copy))


def test_training_never_overwrites_a_folder_that_is_not_a_model(tmp_path):
    (tmp_path / "manifest.json").write_text('{"name": "my web app"}')
    with pytest.raises(OutputError, match="is not a model"):
        unsnarl.train("threads", SAMPLE, tmp_path)
    assert "my web app" in (tmp_path / "manifest.json").read_text()
