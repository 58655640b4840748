import pytest
import torch

from endebias import EndebiasError
from endebias.core.gpus import visible_gpus
from endebias.training.devices import choose_device
from endebias.training.networks import StackedMLP


@pytest.mark.parametrize(
    ("named", "gpus"), [("-1", []), ("", []), ("0, 2,-1,1", ["0", "2"]), ("GPU-a", ["GPU-a"])]
)
def test_visible_gpus_are_read_as_cuda_reads_them(named, gpus, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", named)
    assert visible_gpus() == gpus


@pytest.mark.parametrize("available", [False, True], ids=["old driver", "old card"])
def test_a_gpu_that_torch_cannot_use_is_announced(available, monkeypatch):
    def no_kernel(*_, **__):
        raise RuntimeError("no kernel image is available")

    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: available)
    monkeypatch.setattr(torch, "ones", no_kernel)
    with pytest.warns(UserWarning, match="USING THE CPU.*Install a build"):
        assert choose_device("auto").type == "cpu"
    with pytest.raises(EndebiasError, match="Install a build"):
        choose_device("cuda")


def test_the_last_layer_is_float32_under_bfloat16():
    network, rows = (
        StackedMLP([4, 8, 1], [0]),
        torch.rand(999, 4, generator=torch.Generator().manual_seed(0)),
    )
    network.output_bias().data.fill_(11.75)
    with torch.autocast("cpu", torch.bfloat16):
        assert len(network(rows).unique()) > 900
        assert network.embed(rows).dtype == torch.float32
