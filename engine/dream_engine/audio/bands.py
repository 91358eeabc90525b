"""Power in mel bands. The kernels use no BLAS, whose rounding would depend on the size of a block."""

import numpy as np
from numpy.typing import NDArray

from dream_engine.arrays import Floats
from dream_engine.kernels import compiled


class Bands:
    def __init__(self, filters: Floats, window: int) -> None:
        hann = 0.5 - 0.5 * np.cos(2 * np.pi * np.arange(window) / window)
        self._taper = (hann * 2 / hann.mean()).astype(np.float32)  # a full-scale sine peaks at 1
        bands, bins = np.nonzero(filters)
        self._bins = bins.astype(np.uint32)
        self._weights = filters[bands, bins].astype(np.float32)
        self._starts = np.searchsorted(bands, np.arange(len(filters) + 1)).astype(np.uint32)

    def measure(self, samples: Floats, hop: int, power: Floats) -> None:
        """Fill `power`, (frames, bands), from windows `hop` samples apart."""
        tapered = np.empty((len(power), len(self._taper)), np.float32)
        _taper(samples, hop, self._taper, tapered)
        # Without a norm, numpy works in double precision and is eight times slower.
        spectra = np.fft.rfft(tapered, norm="forward")
        _weigh(spectra.view(np.float32), self._starts, self._bins, self._weights, power)


@compiled
def _taper(samples: Floats, hop: int, taper: Floats, out: Floats) -> None:
    for frame in range(len(out)):
        source, target = samples[frame * hop :], out[frame]
        for i in range(len(taper)):
            target[i] = source[i] * taper[i]


@compiled
def _weigh(
    spectra: Floats, starts: NDArray[np.uint32], bins: NDArray[np.uint32], weights: Floats, out: Floats
) -> None:
    power = np.empty(spectra.shape[1] // 2, np.float32)
    for frame in range(len(out)):
        parts = spectra[frame]
        for i in range(len(power)):
            power[i] = parts[2 * i] * parts[2 * i] + parts[2 * i + 1] * parts[2 * i + 1]
        for band in range(out.shape[1]):
            total = np.float32(0)
            for j in range(starts[band], starts[band + 1]):
                total += weights[j] * power[bins[j]]
            out[frame, band] = total
