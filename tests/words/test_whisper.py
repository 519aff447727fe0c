from collections import Counter

import numpy as np
import pytest

from castline.errors import InputError, ModelError
from castline.media.container import probe
from castline.media.sound import SAMPLE_RATE
from castline.progress import silent
from castline.settings import Settings
from castline.words.languages import Language, by_language
from castline.words.passages import TimedWord
from castline.words.vocabulary import vocabulary_terms
from castline.words.whisper import transcribed
from castline.words.windows import Clip, packed, stretches


def clip(start, seconds, level=1.0):
    return Clip(start, np.full(round(seconds * SAMPLE_RATE), level, np.float32))


def test_long_sound_is_cut_in_a_pause_and_nothing_is_lost():
    samples = np.random.default_rng(0).normal(size=50 * SAMPLE_RATE).astype(np.float32)
    samples[round(18.4 * SAMPLE_RATE) : round(19.1 * SAMPLE_RATE)] = 0
    parts = list(stretches(np.split(samples, 500), 20))
    assert 18.4 < parts[1].start < 19.1
    assert np.array_equal(np.concatenate([part.samples for part in parts]), samples)


def test_a_word_across_a_joint_stays_in_the_clip_that_holds_most_of_it():
    first, second = packed([clip(5, 10), clip(60, 15), clip(80, 10)])
    assert (first.seconds, second.start) == (25, 80)
    assert first.in_recording(9.9, 10.4) == pytest.approx((60, 60.4))


def detect(windows):
    """Loud sound is German, and quiet sound English."""
    shares = [float((window.samples > 0.75).mean()) for window in windows]
    return [{"de": share, "en": 1 - share} for share in shares]


def test_a_change_of_language_is_found_inside_a_window():
    clips = [clip(2 * n, 2, 0.5 if n < 20 else 1.0) for n in range(40)]
    found = by_language(list(packed(clips)), detect, Counter())
    assert [code for _, code in found] == ["en", "en", "de", "de"]
    assert found[2][0].start == pytest.approx(40, abs=1.5)
    assert sum(window.seconds for window, _ in found) == pytest.approx(80)


def test_a_short_window_starts_no_new_language():
    windows = list(packed([clip(0, 29, 0.5), clip(40, 2)]))
    assert by_language(windows, detect, Counter()) == [(window, "en") for window in windows]


@pytest.mark.parametrize(
    ("tag", "text"), [("zh-Hans", "头发新闻"), ("zh_TW", "頭髮新聞"), ("zh", "头发新聞")]
)
def test_chinese_is_written_in_the_script_that_was_asked_for(tag, text):
    pytest.importorskip("opencc")
    heard = [TimedWord(character, n, n + 1) for n, character in enumerate("头发新聞")]
    assert [word.text for word in Language.parse(tag).written(heard)] == list(text)


def test_a_vocabulary_is_terms_or_files_of_them(tmp_path):
    (tmp_path / "terms.txt").write_text("Nguyễn\r\n\r\nmRNA; Ada  King\r\n", encoding="utf-16")
    terms = vocabulary_terms(["Ada King, Acme", str(tmp_path / "terms.txt")])
    assert terms == ["Ada King", "Acme", "Nguyễn", "mRNA"]


def test_whisper_hears_real_speech_with_word_times_and_spells_names_as_told(shared):
    pytest.importorskip("faster_whisper")
    source = probe(shared / "data/phone/sample.wav")
    try:
        words = transcribed(source, "tiny", None, Settings(), silent, names=["Dianne", "Sheila"])
    except ModelError:
        pytest.skip("needs the model hub, or Whisper in the cache")
    passage = next(passage for passage in words.passages if "is Dianne" in passage.text)
    word = np.searchsorted(np.cumsum(passage.word_lengths), passage.text.index("Dianne"), "right")
    assert 12.5 < passage.word_times[word][0] < 14.2
    with pytest.raises(InputError, match="no language klingon"):
        transcribed(source, "tiny", "klingon", Settings(), silent)
    with pytest.raises(InputError, match="No Whisper model is called huge"):
        transcribed(source, "huge", None, Settings(), silent)
