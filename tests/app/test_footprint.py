import gc
import subprocess
import sys
import weakref

import pytest

_ANALYSE = """
import sys, numpy, dreamviz
from dreamviz.window import footprint
if sys.argv[1] == "with other names":
    import numba
    cache, hidden = numba.core.caching.Cache, numba.core.caching.Cache._load_overload
    cache.load_overload = lambda self, signature, context: context.refresh() or hidden(self, signature, context)
    del cache._load_overload, numba.core.compiler_lock
if sys.argv[1] != "as usual":
    footprint.return_large_blocks()
    footprint.load_kernels_lightly()
noise = numpy.random.default_rng(0).normal(0, 0.1, 16_000)
print(dreamviz.analyze(noise, sample_rate=16_000, backend="cpu").surprise.sum())
print([name for name in ("numba.np.random.legacy", "scipy.linalg", "scipy.fft") if name in sys.modules])
"""


def analyse(how):
    command = [sys.executable, "-c", _ANALYSE, how]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()


def test_kernels_load_without_the_compiler_and_give_the_same_result():
    (light, imported), (usual, _) = analyse("lightly"), analyse("as usual")
    assert light == usual and float(light) > 0
    assert imported == "[]"
    assert analyse("with other names")[0] == usual


def test_the_window_is_built_before_anything_heavy_is_imported():
    code = (
        "import sys; from dreamviz.window.app import *; app = application(); MainWindow(Session()).close();"
        "print(*{'numba', 'torch', 'scipy', 'librosa', 'matplotlib', 'av', 'sounddevice'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


@pytest.mark.parametrize("next_sound", ["a file", "none"])
def test_a_closed_sound_is_freed_at_once_whatever_showed_it(user, voice_file, next_sound):
    user.open()
    user.command("pin")
    user.document.set_parameters({"plasticity": 0.0}, 5)
    for workspace in ("Review", "Listen"):
        user.window.open_workspace(workspace)
        user.settle()
    for _ in range(2):
        user.window.toggle_projector()
        user.settle()
    user.window.listen.panels["tau"].close()
    scratch = weakref.ref(user.document.analysis.features.scratch)
    gc.disable()  # the app freezes what it holds after its start, so no cycle would ever be collected
    try:
        user.open(voice_file) if next_sound == "a file" else user.session.close_document()
        user.settle().wait(lambda: scratch() is None, 5)
    finally:
        gc.enable()
