"""What the default schedule makes of a little speech: `python -m benchmarks.training AUDIO`.

AUDIO has train/speech and dev/speech, with different speakers.
"""

import sys
import time
from pathlib import Path

import numpy as np

from dream_engine.audio.frontend import FRAME_RATE, FrontEnd
from dream_engine.training.corpus import Corpus
from dream_engine.training.recipe import Recipe
from dream_engine.training.run import run_training
from dream_engine.training.scores import mean_ratio, predictor

CASES = ((30, 256, 16), (30, 64, 8), (30, 512, 32), (300, 256, 16), (300, 64, 8))  # seconds, hidden, rank


def first_seconds(corpus: Corpus, seconds: int) -> Corpus:
    """The first files that last so long. Half a minute is joined into one file."""
    frames = seconds * FRAME_RATE
    ends = np.cumsum([len(clip.features) for clip in corpus.clips])
    clips = corpus.clips[: np.searchsorted(ends, frames) + 1]
    if seconds <= 30:
        clips = [clips[0]._replace(features=np.concatenate([clip.features for clip in clips])[:frames])]
    return corpus.having(clips)


def main(audio: Path) -> None:
    train, dev = (Corpus.read(audio / part / "speech", FrontEnd.design()) for part in ("train", "dev"))
    print("| Audio | Sizes | Steps | Set aside | Other speakers | CPU time |\n|---|---|---|---|---|---|")
    for seconds, hidden, rank in CASES:
        started = time.process_time()
        recipe = Recipe(hidden=hidden, rank=rank, backend="cpu")
        model, status = run_training(first_seconds(train, seconds), recipe)
        spent = time.process_time() - started
        ratio = mean_ratio(predictor(model), dev)
        print(
            f"| {seconds} s | {hidden} × {rank} | {status.total} | {model.card['ratio_set_aside']:.2f} "
            f"| {ratio:.2f} | {spent:.0f} s |",
            flush=True,
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
