from dataclasses import replace

import numpy as np
import pytest
import torch

from dream_engine.audio.frontend import FrontEnd, LogMel
from dream_engine.dream.inputs import Scaling
from dream_engine.dream.layout import Sizes
from dream_engine.training.baselines import (
    Lstm,
    cell_weights,
    lstm_units_for,
    static_objective,
    static_predictor,
)
from dream_engine.training.corpus import Clip, Corpus
from dream_engine.training.dream import new_cell, train_cell
from dream_engine.training.fit import Schedule, fit, seeded
from dream_engine.training.scores import predictor, scores
from dream_engine.training.soap import Soap
from dream_engine.training.streams import batches

SHORT = Schedule(steps=40, streams=8, frames=10)


@pytest.fixture(scope="module")
def corpus(voice):
    front_end = FrontEnd.design()
    features = LogMel(front_end, 16_000).push(voice, last=True)
    return Corpus([Clip("voice", "", features)], Scaling.decibels(80), front_end)


@pytest.mark.parametrize("outputs", [6, 600])
def test_soap_solves_a_regression_on_inputs_that_are_nearly_alike(outputs):
    random = torch.Generator().manual_seed(0)
    x = torch.randn(200, 1, generator=random) + 0.02 * torch.randn(200, 8, generator=random)
    truth = torch.randn(outputs, 8, generator=random)
    matrix = torch.zeros(outputs, 8, requires_grad=True)
    soap = Soap([matrix], decay=0)
    for step in range(400):
        matrix.grad = None
        (x @ (matrix - truth).T).square().mean().backward()
        soap.step(0.1 * (1 - step / 400))
    assert (matrix - truth).norm() < 0.05 * truth.norm()


def test_varied_streams_follow_their_seed_and_leave_the_corpus_alone(corpus):
    before = corpus.clips[0].features.copy()
    first, again, plain = (next(batches(corpus, 8, 50, 3, variety)).features for variety in (1, 1, 0))
    assert np.isfinite(first).all()
    assert np.array_equal(first, again)
    assert not np.array_equal(first, plain)
    assert np.array_equal(corpus.clips[0].features, before)


def test_a_full_sized_cell_starts_close_to_repeating_the_last_frame(corpus):
    assert scores(predictor(new_cell(corpus, 256, 16, seed=0).to_model()), corpus)[""].ratio < 2


def test_training_lowers_the_error_and_rounds_the_matrices(corpus):
    cell = new_cell(corpus, 16, 4, seed=0)
    before = scores(predictor(cell.to_model()), corpus)[""].error
    *_, report = train_cell(cell, corpus, replace(SHORT, steps=120))
    assert scores(predictor(report.best), corpus)[""].error < 0.5 * before
    decoder = report.best.weights["decoder"]
    assert np.array_equal(decoder, decoder.astype(np.float16))


def test_the_lstm_is_as_large_as_the_cell(corpus):
    models = (
        new_cell(corpus, 256, 16, seed=0),
        Lstm(corpus.scaling, lstm_units_for(cell_weights(Sizes()), 80)),
    )
    cell, lstm = (sum(weight.numel() for weight in model.parameters()) for model in models)
    assert cell <= lstm <= 1.02 * cell


def test_the_lstm_learns(corpus):
    with seeded(0):
        lstm = Lstm(corpus.scaling, 20)
    predict = static_predictor(lstm)
    before = scores(predict, corpus)[""].error
    list(fit(lstm, static_objective(lstm), corpus, replace(SHORT, steps=80, matrix_share=1.0)))
    assert scores(predict, corpus)[""].error < 0.7 * before
