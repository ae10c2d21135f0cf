"""Give every box in the folders made by complete_labels.py a model-labelled silhouette.

    python -m tools.labelling.add_masks SHARED FOLDER

The network's trainer uses silhouettes to paste people into crowds and to imitate the foreground
of a fixed camera. The segmenter is ResNet-18 (timm/resnet18.a1_in1k), tuned on Penn-Fudan's masks.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

Array = NDArray[Any]
CROP = (48, 96)
MARGIN = np.array([0.12, 0.05])
STEPS, BATCH = 450, 16


class Segmenter(nn.Module):
    """A light decoder over the first three stages of a frozen ResNet-18."""

    def __init__(self) -> None:
        super().__init__()
        self.resnet = load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"))
        self.decoder = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(inputs, outputs, 3, padding=1), nn.BatchNorm2d(outputs), nn.ReLU()
            )
            for inputs, outputs in ((256, 64), (192, 48), (112, 24), (88, 16), (19, 8))
        )
        self.head = nn.Conv2d(8, 1, 3, padding=1)
        self.prior = nn.Parameter(torch.zeros(CROP[::-1]))

    def _convolve(self, x: Tensor, conv: str, norm: str, stride: int = 1) -> Tensor:
        weight = self.resnet[f"{conv}.weight"]
        x = functional.conv2d(x, weight, stride=stride, padding=weight.shape[-1] // 2)
        parts = (
            self.resnet[f"{norm}.{part}"]
            for part in ("running_mean", "running_var", "weight", "bias")
        )
        mean, variance, scale, shift = parts
        return functional.batch_norm(x, mean, variance, scale, shift)

    @torch.no_grad()
    def _encode(self, x: Tensor) -> list[Tensor]:
        levels = [x, self._convolve(x, "conv1", "bn1", 2).relu()]
        x = functional.max_pool2d(levels[-1], 3, 2, 1)
        for stage in (1, 2, 3):
            for block in (0, 1):
                name, stride = f"layer{stage}.{block}", 2 if stage > 1 and block == 0 else 1
                y = self._convolve(x, f"{name}.conv1", f"{name}.bn1", stride).relu()
                if stride == 2:
                    x = self._convolve(x, f"{name}.downsample.0", f"{name}.downsample.1", 2)
                x = (x + self._convolve(y, f"{name}.conv2", f"{name}.bn2")).relu()
            levels.append(x)
        return levels

    def forward(self, crops: list[Array]) -> Tensor:
        levels = self._encode(
            (torch.from_numpy(np.array(crops)).flip(3).permute(0, 3, 1, 2) - 114.0) / 58
        )
        x = self.decoder[0](levels.pop())
        for step in self.decoder[1:]:
            x = step(
                torch.cat(
                    [functional.interpolate(x, scale_factor=2, mode="bilinear"), levels.pop()], 1
                )
            )
        logits: Tensor = self.head(x)[:, 0] + 4 * self.prior
        return logits


def crop_transform(box: Array) -> Array:
    size = box[2:] * (1 + 2 * MARGIN)
    scale = CROP / size
    return np.column_stack([np.diag(scale), -(box[:2] - MARGIN * box[2:] - 0.5) * scale - 0.5])


def crop(image: Array, box: Array) -> Array:
    return cv2.warpAffine(image, crop_transform(box), CROP, borderMode=cv2.BORDER_REPLICATE)


def train(source: Path) -> Segmenter:
    coco = json.loads((source / "annotations.json").read_text())
    images = {image["id"]: image for image in coco["images"]}
    people = []
    for box in coco["annotations"]:
        image = images[box["image_id"]]
        mask = (
            cv2.imread(str(source / image["mask_file"]), cv2.IMREAD_UNCHANGED) == box["mask_value"]
        )
        pixels = cv2.imread(str(source / "images" / image["file_name"]))
        people.append((pixels, mask.astype(np.float32), np.array(box["bbox"])))
    torch.manual_seed(0)
    random, model = np.random.default_rng(0), Segmenter()
    optimiser = torch.optim.AdamW(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1e-2, total_steps=STEPS)
    for _ in range(STEPS):
        crops, masks = [], []
        for index in random.integers(len(people), size=BATCH):
            pixels, mask, box = people[index]
            box = box + random.normal(0, [0.06, 0.02, 0.1, 0.03]) * np.tile(box[2:], 2)
            side = random.choice([-1, 1])
            blurred = cv2.GaussianBlur(crop(pixels, box), (5, 5), random.uniform(0.2, 1.1))
            crops.append(blurred[:, ::side, random.permutation(3)])
            masks.append(crop(mask, box)[:, ::side])
        loss = functional.binary_cross_entropy_with_logits(
            model(crops), torch.from_numpy(np.array(masks))
        )
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        schedule.step()
    return model.eval()


@torch.no_grad()
def add_masks(model: Segmenter, folder: Path) -> None:
    coco = json.loads((folder / "annotations.json").read_text())
    people = defaultdict(list)
    for box in coco["annotations"]:
        if not box["iscrowd"]:
            people[box["image_id"]].append(box)
    for image in coco["images"]:
        far_to_near = sorted(people[image["id"]], key=lambda box: box["bbox"][1] + box["bbox"][3])
        if not far_to_near:
            continue
        pixels = np.asarray(cv2.imread(image["file_name"]))
        boxes = np.array([box["bbox"] for box in far_to_near])
        owners = np.zeros(pixels.shape[:2], np.uint8)
        for index, share in enumerate(
            model([crop(pixels, box) for box in boxes]).sigmoid().numpy()
        ):
            back = cv2.invertAffineTransform(crop_transform(boxes[index]))
            owners[cv2.warpAffine(share, back, owners.shape[::-1]) > 0.5] = index + 1
            far_to_near[index]["mask_value"] = index + 1
        image["mask_file"] = f"mask-{image['id']}.png"
        cv2.imwrite(str(folder / image["mask_file"]), owners)
    (folder / "annotations.json").write_text(json.dumps(coco))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    model = train(arguments.shared / "data/train/pennfudan")
    for annotations in sorted(arguments.folder.glob("*/annotations.json")):
        add_masks(model, annotations.parent)
        print(annotations.parent.name)


if __name__ == "__main__":
    main()
