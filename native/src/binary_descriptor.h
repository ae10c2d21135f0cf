// One engine for BRIEF, ORB, BRISK and FREAK. They differ only in the pattern that it is given.
#pragma once

#include "keypoints.h"

namespace camera {

// A square whose mean brightness is one sample; its centre is relative to the keypoint.
struct Field {
    double x, y, radius;
};

// The keypoint points along the sum of these fields' means, each times its pull.
struct CompassField {
    Field field;
    double pull_x, pull_y;
};

class BinaryDescriptor {
  public:
    // `pairs` holds two fields for each bit, which is set if the first is the darker.
    BinaryDescriptor(std::span<const Field> fields, std::vector<int> pairs,
                     std::span<const CompassField> compass);

    size_t words() const { return pairs_.size() / 128; }
    // The number of keypoints, then `words()` for each, then zeros.
    size_t length() const { return 1 + kMostKeypoints * words(); }
    const std::vector<Keypoint>& describe(const Picture& picture, const Box& box, uint64_t* out);

    // The mean share of differing bits, over the first's keypoints whose best match is nearer than
    // `ratio` times their second best. Without any it is 0.5, as for random bits.
    double distance(const uint64_t* first, const uint64_t* second, double ratio) const;

  private:
    static constexpr int kStride = kBodyPatchAcross + 1;
    struct Square {
        int corner, side;  // in the table of sums
        float per_pixel;
    };
    static Square placed(const Field& field, double cosine, double sine);
    static float mean(const int32_t* sums, const Square& square);
    size_t turn_at(const int32_t* sums) const;

    std::vector<int> pairs_;
    std::vector<CompassField> compass_;
    std::vector<Square> compass_squares_;
    std::vector<std::array<double, 2>> directions_;
    std::vector<std::vector<Square>> turned_;
    std::vector<float> means_;
    std::vector<int32_t> sums_;
    std::vector<Keypoint> keypoints_;
    Sampler sampler_;
};

}  // namespace camera
