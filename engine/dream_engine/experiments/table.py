"""The experiments, and the one way to run them. Each module is imported when it runs."""

import difflib
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from dream_engine.errors import ParameterError
from dream_engine.experiments.progress import Progress, shares, unwatched
from dream_engine.files import PathLike

if TYPE_CHECKING:
    from dream_engine.dream.model import Model
    from dream_engine.experiments.result import Result


class Experiment(NamedTuple):
    title: str
    question: str
    method: str
    cost: str  # of the full run, on one core
    needs_stack: bool = False  # given a single cell, it runs the bundled stack


# The module of "a-name" is claims/a_name.py, with `run(trial: Trial) -> Outcome`.
EXPERIMENTS = {
    "reconstruction": Experiment(
        "Reconstruction",
        "Is DREAM's error 47 times lower than an LSTM's?",
        "The paper's Test 1, by its authors' protocol: each model rebuilds the frame that it has just been "
        "given, and the score is the training loss on nine clips.",
        "about 2 minutes",
    ),
    "prediction": Experiment(
        "Prediction",
        "Does it predict unseen sound better than static models do?",
        "Models of equal size are fitted on the same audio for the same steps, then predict the next frame "
        "of audio that was held out.",
        "up to 35 minutes",
    ),
    "speaker-switch": Experiment(
        "Speaker switch",
        "Does it notice a new voice in one step, and recover where static models cannot?",
        "The paper's Test 2. One voice cuts to another in mid-speech. A cut to another moment of the same "
        "voice is the control.",
        "up to 18 minutes, or seconds after Prediction",
    ),
    "noise": Experiment(
        "Noise",
        "Does the entropy term keep the gate shut in noise?",
        "White noise is added to each clip, from none to 0 dB, with and without the threshold's entropy term.",
        "seconds",
    ),
    "sleep": Experiment(
        "Sleep",
        "Does sleep help when a sound comes back, and at what cost?",
        "Ten seconds of a tone or chord, then your audio, then the sound again, with and without sleep.",
        "seconds",
    ),
    "ablation": Experiment(
        "Ablation",
        "What does each block add, and how many updates can a shut gate skip?",
        "Each block is switched off in the trained cell, writes are skipped below a level of surprise, and "
        "a cell of each rank is fitted anew.",
        "about 4 minutes",
    ),
    "edge-of-chaos": Experiment(
        "Edge of chaos",
        "Is there a narrow band of gate settings between learning noise and going deaf?",
        "The error on your audio, and what the cell learns from white noise, for each steepness β and "
        "threshold θ₀.",
        "under a minute",
    ),
    "stack": Experiment(
        "Stack",
        "Does a stack of cells stay stable, does coordination help, and are upper layers slower?",
        "A three-layer stack listens to the same clips again and again for an hour, with and without "
        "coordination of its plasticity.",
        "under a minute",
        needs_stack=True,
    ),
}


def experiment_name(typed: str) -> str:
    name = typed.strip().lower().replace("_", "-").replace(" ", "-")
    if name not in EXPERIMENTS:
        near = difflib.get_close_matches(name, EXPERIMENTS, n=1)
        hint = f"Did you mean {near[0]}?" if near else f"Choose from: {', '.join(EXPERIMENTS)}."
        raise ParameterError(f"There is no experiment {typed!r}. {hint}")
    return name


def run_experiment(
    name: str,
    folder: PathLike | None = None,
    *,
    quick: bool = False,
    model: "Model | PathLike | None" = None,
    progress: Progress = unwatched,
) -> "Result":
    """Run an experiment on a folder of audio, or on the bundled demo. `progress` may raise to cancel.

    >>> run_experiment("noise", "recordings", quick=True).findings[0].verdict  # doctest: +SKIP
    """
    from dream_engine.dream.model import load_model
    from dream_engine.experiments.material import Material
    from dream_engine.experiments.result import Result
    from dream_engine.experiments.trial import Trial

    name, cell = experiment_name(name), load_model(model)
    if EXPERIMENTS[name].needs_stack and not cell.above:
        cell = load_model("stack")
    reading, running = shares(progress, 1, 24)
    material = Material.read(folder, cell, quick, reading)
    module = import_module(f"dream_engine.experiments.claims.{name.replace('-', '_')}")
    outcome = module.run(Trial(cell, material, quick, running))
    progress(1.0)
    return Result(
        **vars(outcome),
        name=name,
        audio=material.about,
        quick=quick,
        model=cell.name,
        model_digest=cell.digest,
        skipped=tuple(material.skipped),
    )
