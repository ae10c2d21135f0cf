#pragma once

#include "patch.h"

namespace camera {

// A box becomes 40x96 pixels, with a margin of its surroundings for the patterns to reach into.
constexpr int kBodyAcross = 40, kBodyDown = 96, kBodyMargin = 24;
constexpr int kBodyPatchAcross = kBodyAcross + 2 * kBodyMargin,
              kBodyPatchDown = kBodyDown + 2 * kBodyMargin;
using BodyPatch = Patch<kBodyPatchAcross, kBodyPatchDown>;

constexpr size_t kMostKeypoints = 32;

struct Keypoint {
    int x, y;      // in the patch
    int contrast;  // of the best arc of nine pixels against the centre
};

// FAST-9 corners in the middle 30 columns of the body, strongest first.
void find_keypoints(const BodyPatch& patch, std::vector<Keypoint>& keypoints);

}  // namespace camera
