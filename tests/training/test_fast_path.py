"""The fast path against the plain PyTorch loops of the benchmarks."""

import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from benchmarks.speed import ours, plain, work
from endebias.datasets import waterbirds
from endebias.training.inputs import open_images


def assert_same_losses(baseline, job, device, tolerance):
    expected, found = baseline(job, device)(), ours.start(job, device)()
    assert expected.shape[1] > 1
    np.testing.assert_allclose(found, expected, rtol=tolerance)


def small_batches(job, rows, size):
    trial = job.trials[0].model_copy(update={"batch_size": size})
    return replace(job, rows=job.rows[:rows], copies=0, trials=[trial]).save_start()


def test_thirty_stacked_heads(real_data, device, tmp_path):
    dataset = waterbirds.load(waterbirds.fetch(real_data / "waterbirds-resnet50", tmp_path))
    job = work.heads(dataset, tmp_path, "timm/resnet50.a1_in1k")
    assert_same_losses(plain.heads, replace(job, rows=job.rows[:1000]), device, 1e-3)


def test_resnet50_on_decoded_images(real_data, device, tmp_path):
    dataset = waterbirds.load(waterbirds.fetch(real_data / "waterbirds-sample", tmp_path))
    job = small_batches(work.images(dataset, tmp_path, 1), 8, 4)
    assert_same_losses(plain.resnet50, job, device, 0.02)


def test_the_last_convolution_on_cached_activations(real_data, device, tmp_path):
    dataset = waterbirds.load(waterbirds.fetch(real_data / "waterbirds-sample", tmp_path))
    job = small_batches(work.last_convolution(dataset, tmp_path, 1, work.RESNET50), 24, 8)
    assert_same_losses(plain.last_convolution, job, device, 0.02)


def test_deepdta_on_distinct_sequences(device, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.nn.Dropout, "forward", lambda self, values: values)
    job = work.deepdta(work.random_pairs(), tmp_path, 1)
    assert_same_losses(plain.deepdta, small_batches(job, 64, 32), device, 0.02)


def test_stored_pixels_come_back_in_the_order_asked(device, tmp_path):
    pixels = np.random.default_rng(0).integers(256, size=(50, 4, 4, 3), dtype=np.uint8)
    np.save(tmp_path / "pixels.npy", pixels)
    rows = np.array([49, 3, 3, 0, 17])
    batches = open_images(tmp_path / "pixels.npy", device).batches(rows, 2)
    np.testing.assert_array_equal(torch.cat(list(batches)).cpu(), pixels[rows])


def test_streaming_holds_less_than_it_reads_and_needs_no_dvc():
    program = (
        "import sys; sys.modules['dvc'] = None; import benchmarks.speed.__main__;"
        "from benchmarks.streaming import main; main(1500)"
    )
    if sys.platform != "linux":
        pytest.skip("needs sparse files")
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    before, after = map(int, re.findall(r"(\d+) MB", printed))
    assert after - before < 1500 * 224 * 224 * 3 / 1e6 / 2
