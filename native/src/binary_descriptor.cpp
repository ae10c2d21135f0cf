#include "binary_descriptor.h"

#include <bit>
#include <numbers>

namespace camera {
namespace {

constexpr int kTurns = 30;

// Every Atom since 2013 counts bits in one instruction, but plain x86-64 does not promise it.
#ifdef __x86_64__
[[gnu::target_clones("popcnt", "default")]]
#endif
std::array<int, 2> two_nearest(const uint64_t* bits, const uint64_t* others, size_t count,
                               size_t words) {
    int best = int(64 * words), second = best;
    for (; count--; others += words) {
        int differing = 0;
        for (size_t word = 0; word < words; word += 4) {
            for (size_t i = 0; i < 4; ++i)
                differing += std::popcount(bits[word + i] ^ others[word + i]);
        }
        second = std::min(second, std::max(best, differing));
        best = std::min(best, differing);
    }
    return {best, second};
}

}  // namespace

BinaryDescriptor::BinaryDescriptor(std::span<const Field> fields, std::vector<int> pairs,
                                   std::span<const CompassField> compass)
    : pairs_(std::move(pairs)),
      compass_(compass.begin(), compass.end()),
      means_(fields.size()),
      sums_(kStride * (kBodyPatchDown + 1)) {
    require(!pairs_.empty() && pairs_.size() % 512 == 0, "a pattern needs a multiple of 256 pairs");
    for (int field : pairs_) require(size_t(field) < fields.size(), "a pair names no field");
    for (const CompassField& one : compass) compass_squares_.push_back(placed(one.field, 1, 0));
    for (int turn = 0; turn < (compass.empty() ? 1 : kTurns); ++turn) {
        // In single precision, where maths libraries agree.
        const double angle = 2 * std::numbers::pi * turn / kTurns;
        const double cosine = float(std::cos(angle)), sine = float(std::sin(angle));
        directions_.push_back({cosine, sine});
        auto& squares = turned_.emplace_back();
        for (const Field& field : fields) squares.push_back(placed(field, cosine, sine));
    }
}

BinaryDescriptor::Square BinaryDescriptor::placed(const Field& field, double cosine, double sine) {
    require(field.radius >= 0 && std::hypot(field.x, field.y) + field.radius < kBodyMargin - 0.5,
            "a field reaches beyond the patch");
    const int radius = nearest(field.radius), side = 2 * radius + 1;
    const int x = nearest(cosine * field.x - sine * field.y),
              y = nearest(sine * field.x + cosine * field.y);
    return {(y - radius) * kStride + x - radius, side, 1.0f / float(side * side)};
}

float BinaryDescriptor::mean(const int32_t* sums, const Square& square) {
    const int32_t *top = sums + square.corner, *bottom = top + square.side * kStride;
    return float(bottom[square.side] - bottom[0] - top[square.side] + top[0]) * square.per_pixel;
}

size_t BinaryDescriptor::turn_at(const int32_t* sums) const {
    double x = 0, y = 0;
    for (size_t i = 0; i < compass_.size(); ++i) {
        const double brightness = mean(sums, compass_squares_[i]);
        x += brightness * compass_[i].pull_x, y += brightness * compass_[i].pull_y;
    }
    auto along = [&](const auto& direction) { return direction[0] * x + direction[1] * y; };
    return size_t(std::ranges::max_element(directions_, {}, along) - directions_.begin());
}

const std::vector<Keypoint>& BinaryDescriptor::describe(const Picture& picture, const Box& box,
                                                        uint64_t* out) {
    check_box(box);
    BodyPatch patch;
    patch.cut(
        picture, 0,
        enlarged(box, double(kBodyPatchAcross) / kBodyAcross, double(kBodyPatchDown) / kBodyDown),
        sampler_);
    for (int y = 0; y < kBodyPatchDown; ++y) {
        int32_t *row = sums_.data() + (y + 1) * kStride + 1, sum = 0;
        for (int x = 0; x < kBodyPatchAcross; ++x)
            row[x] = row[x - kStride] + (sum += patch.row(y)[x]);
    }
    find_keypoints(patch, keypoints_);
    std::fill_n(out, length(), 0);
    *out++ = keypoints_.size();
    for (const Keypoint& keypoint : keypoints_) {
        const int32_t* sums = sums_.data() + keypoint.y * kStride + keypoint.x;
        std::ranges::transform(turned_[turn_at(sums)], means_.begin(),
                               [&](const Square& square) { return mean(sums, square); });
        for (auto pair = pairs_.begin(); pair != pairs_.end();) {
            uint64_t word = 0;
            for (int bit = 0; bit < 64; ++bit, pair += 2)
                word = 2 * word + (means_[size_t(pair[0])] < means_[size_t(pair[1])]);
            *out++ = word;
        }
    }
    return keypoints_;
}

double BinaryDescriptor::distance(const uint64_t* first, const uint64_t* second,
                                  double ratio) const {
    require(std::max(*first, *second) <= kMostKeypoints, "a descriptor has too many keypoints");
    int total = 0, reliable = 0;
    for (size_t index = 0; index < *first && *second >= 2; ++index) {
        const auto [best, next] =
            two_nearest(first + 1 + index * words(), second + 1, *second, words());
        if (best < ratio * next) total += best, ++reliable;
    }
    return reliable ? total / (64.0 * double(words()) * reliable) : 0.5;
}

}  // namespace camera
