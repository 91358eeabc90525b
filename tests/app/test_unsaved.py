"""No way out of a document loses work in silence."""

import errno

import pytest

import dreamviz
from dream_engine.analysis.plan import Plan
from dream_engine.analysis.source import Source
from dream_engine.audio.recording import Recording
from dream_engine.audio.sound import AudioArray
from dreamviz.window import filing

OWL = dreamviz.Mark(1, 1, "owl")


@pytest.fixture
def record(user, voice):
    def record():
        recording = Recording(16_000)
        recording.append(voice[:32_000])
        user.session.adopt(Plan(Source(recording), [user.session.first_run()]))
        user.settle()
        return recording

    return record


@pytest.mark.parametrize("step", ["Open it", "Open anyway", "Reconnect"])
def test_a_step_of_the_banner_asks_before_marks_are_lost(user, record, voice_file, tmp_path, step):
    if step == "Open it":
        record()
    document = user.open(voice_file).document
    if step == "Open anyway":
        user.session.save(tmp_path / "old.dreamviz")
        user.settle()
        voice_file.write_bytes(voice_file.read_bytes()[:-2000])
        user.open(tmp_path / "old.dreamviz")
    elif step == "Reconnect":
        user.session.listening.device = "no such thing"
        user.session.listening.start()
        user.settle()
    document.set_marks([OWL])
    user.take_step(step)
    user.answer("Cancel")
    assert user.settle().document is document and len(user.session.recordings.aside) == (step == "Open it")


def test_work_is_still_unsaved_if_what_was_to_replace_it_does_not_open(user, voice_file, tmp_path):
    user.open(voice_file).document.set_marks([OWL])
    filing.open_path(user.window, tmp_path / "none.wav")
    user.answer("Don't save")
    assert user.settle().document.unsaved
    user.window.close()
    user.answer("Don't save")
    assert user.window.isHidden()


def test_saving_only_the_audio_of_a_reopened_recording_keeps_its_marks(user, record, tmp_path):
    record()
    user.document.set_marks([OWL])
    user.session.close_document()
    user.settle().take_step("Open it")
    user.settle().session.save_audio(tmp_path / "audio.flac")
    user.settle().session.close_document()
    user.settle().take_step("Open it")
    assert user.settle().document.version.marks == (OWL,)


def test_each_recording_has_its_settings_beside_it(user, record):
    user.session.options.settings = {"gain": 6.0}
    for recording in (record, record):
        made = recording()
        user.wait(lambda made=made: made.notes, 5)
        assert made.notes["runs"][0]["edits"][0]["value"] == 6


def test_a_recording_is_offered_back_from_a_full_disk(user, record, monkeypatch):
    recording = record()
    user.wait(lambda: recording.notes)

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    user.document.set_marks([OWL])
    user.session.close_document()
    user.settle().take_step("Open it")
    assert user.settle().document.version.marks == (OWL,)


@pytest.mark.parametrize("why", ["no file", "no room"])
def test_a_review_that_is_kept_nowhere_else_is_unsaved_work(user, voice, voice_file, tmp_path, why):
    if why == "no file":
        user.session.adopt(Plan(Source(AudioArray(voice, 16_000)), [user.session.first_run()]))
        user.settle()
    else:
        user.open(voice_file)
        (tmp_path / "data/dreamviz/reviews").rmdir()
        (tmp_path / "data/dreamviz/reviews").write_text("in the way")
    user.session.desk.add()
    user.settle().window.close()
    user.answer("Save")
    user.choose_file(tmp_path / "kept.dreamviz")
    user.wait(user.window.isHidden)
    assert len(dreamviz.load(tmp_path / "kept.dreamviz").extras["review"]["notes"]) == 1


@pytest.mark.parametrize("opening", ["file", "folder", "recording"])
def test_a_mark_made_while_something_else_opens_is_kept(user, record, voice_file, recordings, opening):
    record()
    document = user.open(voice_file).document
    if opening == "recording":
        user.take_step("Open it")
    else:
        user.session.open(recordings if opening == "folder" else voice_file)
    document.set_marks([OWL])
    assert user.settle().document is document and "stays open" in user.banner
    assert len(user.session.recordings.aside) == 1


def test_another_channel_is_a_change_to_a_saved_analysis(user, voice_file, tmp_path):
    user.open(voice_file).session.save(tmp_path / "a.dreamviz")
    assert user.settle().session.use_channel(0).unsaved
    assert not user.session.use_channel(None).unsaved
