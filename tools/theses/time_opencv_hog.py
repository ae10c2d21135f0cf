"""Prints the mean CPU milliseconds of OpenCV 4's HOG people detector, with its own defaults.

BENCH_ENV/bin/python tools/theses/time_opencv_hog.py IMAGE...
"""

import os
import sys
import time

os.environ["OPENCV_CPU_DISABLE"] = "AVX,AVX2,FMA3,FP16"  # as on an Atom; read on import

import cv2

cv2.setNumThreads(1)
hog = cv2.HOGDescriptor()  # type: ignore[attr-defined, unused-ignore]
hog.setSVMDetector(hog.getDefaultPeopleDetector())
images = [cv2.imread(name) for name in sys.argv[1:]]
start = time.process_time()
for image in images:
    hog.detectMultiScale(image)
print(1000 * (time.process_time() - start) / len(images))
