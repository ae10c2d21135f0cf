"""A simulated second class to train on."""

import json

import cv2
import numpy as np
from helpers import texture


def draw_cart(image, left, top, height):
    wheel = height // 5
    cv2.rectangle(image, (left, top), (left + 2 * height, top + height - 2 * wheel), 235, -1)
    for axle in (left + height // 2, left + 3 * height // 2):
        cv2.circle(image, (axle, top + height - wheel), wheel, 15, -1)
    return image


def cart_scene(seed):
    """A wide object among clutter: nothing like a person."""
    random, image = np.random.default_rng(seed), texture(seed, 200, 140) // 2 + 70
    for _ in range(6):
        cv2.circle(
            image,
            random.integers(0, 200, 2).tolist(),
            int(random.integers(3, 15)),
            int(random.integers(255)),
            -1,
        )
    height = int(random.integers(24, 50))
    left, top = int(random.integers(5, 95)), int(random.integers(5, 85))
    return draw_cart(image, left, top, height), [left, top, 2 * height, height]


def write_coco(folder, count, change=lambda coco: None, first=0):
    (folder / "images").mkdir(exist_ok=True)
    coco = {
        "categories": [{"id": 5, "name": "cart"}, {"id": 6, "name": "dog"}],
        "images": [],
        "annotations": [],
    }
    for number in range(first, first + count):
        image, box = cart_scene(number)
        cv2.imwrite(str(folder / f"images/{number}.png"), image)
        coco["images"].append(
            {"id": number, "file_name": f"{number}.png", "width": 200, "height": 140}
        )
        coco["annotations"].append({"image_id": number, "category_id": 5, "bbox": box})
    change(coco)
    (folder / "annotations.json").write_text("\ufeff" + json.dumps(coco))
    return folder
