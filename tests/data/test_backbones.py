"""Miniatures of the checkpoints that people name, built here with untrained weights."""

import json
from pathlib import Path

import numpy as np
import pytest
import timm
import torch
import transformers as hf
from PIL import Image

from endebias import EndebiasError
from endebias.data.pretrained.backbones import Backbone
from endebias.data.pretrained.features import ImageEncoder
from endebias.data.pretrained.pixels import Crop, read_pixels

TINY = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
}
VISION = TINY | {"image_size": 48, "patch_size": 16}
TWO_TOWERS = {"text_config": TINY, "vision_config": VISION}
SQUARE = {"size": {"height": 48, "width": 48}}
MODELS = {
    "classifier": lambda: hf.ViTForImageClassification(hf.ViTConfig(**VISION)),
    "half": lambda: hf.ViTModel(hf.ViTConfig(**VISION)).half(),
    "mae": lambda: hf.ViTMAEModel(hf.ViTMAEConfig(**VISION)),
    "clip": lambda: hf.CLIPModel(hf.CLIPConfig(**TWO_TOWERS)),
    "siglip": lambda: hf.SiglipModel(hf.SiglipConfig(**TWO_TOWERS)),
}


def saved(kind, folder):
    MODELS[kind]().save_pretrained(folder)
    hf.ViTImageProcessor(**SQUARE).save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize("kind", MODELS)
def test_features_come_from_the_checkpoint_alone_at_its_own_size(kind, tmp_path):
    name = saved(kind, tmp_path)
    first, second = Backbone(name), Backbone(name)
    assert (first.side, first.probe(48).shape) == (48, (16,))
    torch.testing.assert_close(first.probe(48), second.probe(48))


def test_a_size_that_a_backbone_cannot_take_is_refused_by_name(tmp_path):
    with pytest.raises(EndebiasError, match=r"224 × 224 pixels; it was made for 48"):
        ImageEncoder(saved("classifier", tmp_path), Crop())


def test_missing_weights_are_refused(tmp_path):
    name, path = saved("half", tmp_path), tmp_path / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"num_hidden_layers": 2}))
    with pytest.raises(EndebiasError, match="lacks the weights"):
        Backbone(name)


def test_format_1_keeps_its_random_pooler_with_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="drawn at random"):
        assert ImageEncoder(saved("classifier", tmp_path), format1=True).backbone.pools


def test_a_model_refuses_a_backbone_that_has_changed(cli):
    for number, colour in enumerate(np.random.default_rng(0).integers(0, 255, (12, 3))):
        (path := Path("photos", "ab"[number % 2], f"{number}.png")).parent.mkdir(
            parents=True, exist_ok=True
        )
        Image.new("RGB", (9, 9), tuple(colour)).save(path)
    cli(f"fit photos --backbone {saved('clip', Path('net'))} --out model")
    cli("predict model photos --out p.csv")
    saved("clip", Path("net"))
    assert "no longer gives the features" in cli("predict model photos --out p.csv", status=1).err


@pytest.mark.parametrize(
    ("name", "block", "message"),
    [
        ("random/resnet18", "layer5", "Unknown block of random/resnet18 'layer5'"),
        ("random/resnet18", "layer4.1.conv3", "Unknown block of random/resnet18"),
        ("random/test_vit", "blocks.1", "not a plain chain of blocks"),
    ],
)
def test_a_backbone_that_cannot_be_cut_there_is_refused(name, block, message, tmp_path):
    Image.new("RGB", (40, 40), "red").save(tmp_path / "a.png")
    with pytest.raises(EndebiasError, match=message):
        next(ImageEncoder(name).activations([tmp_path / "a.png"], block))


@pytest.mark.parametrize("block", ["layer4.0", "layer4.1"])
def test_a_cut_before_a_last_convolution_keeps_outputs_and_gradients(block):
    backbone = Backbone("random/resnet26").eval()
    bottleneck = backbone.network.get_submodule(block)
    torch.nn.init.ones_(bottleneck.bn3.weight)  # It starts at 0, which would hide the branch.
    trunk, rest = backbone.split(f"{block}.conv3")
    pixels = 255 * torch.rand(2, 64, 64, 3, generator=torch.Generator().manual_seed(0))
    whole, in_two = backbone(pixels), rest(trunk(backbone.normalised(pixels)).movedim(1, -1))
    torch.testing.assert_close(in_two, whole)
    gradients = [torch.autograd.grad(out.sum(), bottleneck.conv3.weight) for out in (in_two, whole)]
    torch.testing.assert_close(*gradients)
    assert next(rest.parameters()) is bottleneck.conv3.weight


@pytest.mark.parametrize("kind", ["timm", "keeps the shape", "squashes"])
def test_a_photograph_gets_the_features_of_the_backbones_own_recipe(kind, tmp_path):
    image = Image.fromarray(np.random.default_rng(0).integers(0, 255, (6, 15, 3), np.uint8))
    (image := image.resize((250, 100))).save(path := tmp_path / "wide.png")
    if kind == "timm":
        encoder = ImageEncoder("random/test_resnet", device="cpu")
        steps = timm.data.resolve_model_data_config(encoder.backbone.network)
        expected = timm.data.create_transform(**steps)(image)[None]
    else:
        name = saved("classifier", tmp_path)
        if kind == "keeps the shape":
            sizes = {"size": {"shortest_edge": 56}, "crop_size": SQUARE["size"]}
            hf.BitImageProcessor(**sizes).save_pretrained(name)
        encoder, processor = ImageEncoder(name), hf.AutoImageProcessor.from_pretrained(name)
        expected = processor(image, return_tensors="pt")["pixel_values"]
    pixels = torch.tensor(read_pixels(path, encoder.crop, encoder.backbone.frame))
    torch.testing.assert_close(encoder.backbone.normalised(pixels[None]), expected)

    Image.new("RGB", (60_000, 1)).save(tmp_path / "strip.png")
    assert np.isfinite(encoder([path, tmp_path / "strip.png"])).all()


@pytest.mark.parametrize(
    "scaling", [None, {}, {"rescale_offset": True, "rescale_factor": 2 / 255, "include_top": False}]
)
def test_mobilenet_and_efficientnet_read_what_their_processors_give(scaling, tmp_path):
    if scaling is None:
        model = hf.MobileNetV2Model(hf.MobileNetV2Config(depth_multiplier=0.25))
        processor = hf.MobileNetV2ImageProcessor(size={"shortest_edge": 56}, crop_size=48)
    else:
        sizes = {"width_coefficient": 0.25, "depth_coefficient": 0.1, "hidden_dim": 320}
        model = hf.EfficientNetModel(hf.EfficientNetConfig(**sizes))
        processor = hf.EfficientNetImageProcessor(**SQUARE, **scaling)
    for part in (model, processor):
        part.save_pretrained(tmp_path)
    image = Image.fromarray(np.random.default_rng(0).integers(0, 255, (60, 90, 3), np.uint8))
    image.save(path := tmp_path / "a.png")
    backbone = (encoder := ImageEncoder(str(tmp_path))).backbone
    pixels = torch.tensor(read_pixels(path, encoder.crop, backbone.frame))
    expected = processor(image, return_tensors="pt")["pixel_values"]
    torch.testing.assert_close(backbone.normalised(pixels[None]), expected)
    assert encoder([path]).shape[1] == backbone.width == (1280 if scaling is None else 320)
