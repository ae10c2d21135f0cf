"""Describes patches with OpenCV contrib, in that package's own environment. The study calls it.

python tools/theses/opencv_descriptors.py PATCHES.npy MARGIN OUT.npz
"""

import sys
from typing import Any

import cv2
import numpy as np

MOST_KEYPOINTS, LEAST_CONTRAST = 32, 5


def main() -> None:
    patches, margin = np.load(sys.argv[1]), int(sys.argv[2])
    contrib: Any = cv2
    side = margin + (patches.shape[2] - 2 * margin) // 8
    body = np.zeros(patches.shape[1:], np.uint8)
    body[margin:-margin, side:-side] = 255
    fast = contrib.FastFeatureDetector_create(LEAST_CONTRAST)
    extractors = {
        "brief": contrib.xfeatures2d.BriefDescriptorExtractor_create(32),
        "orb": contrib.ORB_create(MOST_KEYPOINTS, nlevels=1, fastThreshold=LEAST_CONTRAST),
        "brisk": contrib.xfeatures2d.BRISK_create(),
        "freak": contrib.xfeatures2d.FREAK_create(),
    }
    rows = {
        name: np.zeros((len(patches), 1 + MOST_KEYPOINTS * own.descriptorSize() // 8), np.uint64)
        for name, own in extractors.items()
    }
    for index, patch in enumerate(patches):
        corners = sorted(fast.detect(patch, body), key=lambda corner: -corner.response)
        for name, extractor in extractors.items():
            if name == "orb":  # it orients only the keypoints that it finds itself
                _, bits = extractor.detectAndCompute(patch, body)
            else:
                _, bits = extractor.compute(patch, corners[:MOST_KEYPOINTS])
            if bits is not None:
                words = bits[:MOST_KEYPOINTS].view(np.uint64)
                rows[name][index, : 1 + words.size] = np.append(np.uint64(len(words)), words)
    np.savez(sys.argv[3], allow_pickle=False, **rows)


if __name__ == "__main__":
    main()
