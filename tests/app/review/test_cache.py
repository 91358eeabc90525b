import os
import shutil

import pytest

from dream_engine.batch.ledger import claimed
from dream_engine.batch.results import STORE, is_batch
from dream_engine.batch.run import run_batch
from dream_engine.batch.settings import Settings
from dreamviz.review import cache


@pytest.fixture
def batches(night, tmp_path):
    """Five of one size, the least recently used first."""
    run_batch([night], tmp_path / "first", Settings(backend="cpu", formats=()))
    made = [shutil.copytree(tmp_path / "first", tmp_path / "batches" / name) for name in "edcba"]
    for day, batch in enumerate(made):
        os.utime(batch, (day * 86_400,) * 2)
    return made


def test_the_longest_unused_go_but_never_the_open_one(batches, monkeypatch):
    size = sum(file.stat().st_size for file in (batches[0] / STORE).iterdir())
    monkeypatch.setattr(cache, "MOST_BYTES", 3 * size)
    cache.prune(keep=batches[0])
    assert [batch.exists() for batch in batches] == [True, False, False, True, True]


def test_what_a_user_made_and_a_running_batch_stay(batches, monkeypatch):
    kept, running, edited, added, plain = batches
    (edited / "summary.csv").write_text("mine")
    (added / "notes.txt").write_text("mine")
    (kept.parent / "loose.txt").write_text("mine")
    monkeypatch.setattr(cache, "MOST_BYTES", 0)
    with claimed(running):
        cache.prune(keep=kept)
    assert list(filter(is_batch, batches)) == [kept, running] and not plain.exists()
    mine = edited / "summary.csv", added / "notes.txt", kept.parent / "loose.txt"
    assert [file.read_text() for file in mine] == ["mine"] * 3


def test_a_review_and_its_input_outlive_the_cache(reviewer, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 0)
    review = reviewer().open(folder)
    review.click(9, "210000")
    review.user.settle().press("A")
    wanted = review.desk.shelf.input._replace(band=(1500.0, 8000.0))
    review.desk.use(wanted)
    review.user.settle().settle()
    review.open(shutil.copytree(folder, tmp_path / "other"))
    assert not cache.batch_of(folder.resolve()).exists()
    review.open(folder)
    assert review.desk.shelf.input == wanted and review.judged("accepted") == [9]
