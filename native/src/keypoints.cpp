#include "keypoints.h"

#include <tuple>

namespace camera {
namespace {

constexpr int kColumns = 32, kLeft = (kBodyPatchAcross - kColumns) / 2;
constexpr int kLeastContrast = 5;  // low, or dark coats would have no keypoints
constexpr int kRing = 16;
constexpr int kCircle[kRing][2] = {{0, -3}, {1, -3},  {2, -2},  {3, -1}, {3, 0},  {3, 1},
                                   {2, 2},  {1, 3},   {0, 3},   {-1, 3}, {-2, 2}, {-3, 1},
                                   {-3, 0}, {-3, -1}, {-2, -2}, {-1, -3}};
using Row = std::array<uint8_t, kColumns>;

// Whole rows at a time and without branches, so that each step is a few vector instructions.
inline Row least(const Row& a, const Row& b) {
    Row result;
    for (size_t x = 0; x < kColumns; ++x) result[x] = a[x] < b[x] ? a[x] : b[x];
    return result;
}

inline Row most(const Row& a, const Row& b) {
    Row result;
    for (size_t x = 0; x < kColumns; ++x) result[x] = a[x] > b[x] ? a[x] : b[x];
    return result;
}

// By how much the best arc is brighter than the centre; or darker, if `invert` is 255.
Row arc_contrast(const uint8_t* pixels, uint8_t invert) {
    auto load = [&](int across, int down) {
        Row row;
        std::memcpy(row.data(), pixels + down * kBodyPatchAcross + across, kColumns);
        for (uint8_t& pixel : row) pixel ^= invert;
        return row;
    };
    Row ring[kRing], threes[kRing];
    for (int i = 0; i < kRing; ++i) ring[i] = load(kCircle[i][0], kCircle[i][1]);
    auto three = [](const Row* rows, int first, int step) {
        return least(least(rows[first], rows[(first + step) % kRing]),
                     rows[(first + 2 * step) % kRing]);
    };
    for (int i = 0; i < kRing; ++i) threes[i] = three(ring, i, 1);
    const Row centre = load(0, 0);
    Row best = centre;
    for (int i = 0; i < kRing; ++i) best = most(best, three(threes, i, 3));
    for (size_t x = 0; x < kColumns; ++x) best[x] = uint8_t(best[x] - centre[x]);
    return best;
}

}  // namespace

void find_keypoints(const BodyPatch& patch, std::vector<Keypoint>& keypoints) {
    Row contrasts[kBodyDown + 2];
    for (int y = 0; y < kBodyDown + 2; ++y) {
        const uint8_t* pixels = patch.row(kBodyMargin - 1 + y) + kLeft;
        contrasts[y] = most(arc_contrast(pixels, 0), arc_contrast(pixels, 255));
    }
    keypoints.clear();
    for (int y = 0; y < kBodyDown; ++y) {
        const Row &row = contrasts[y + 1], others = most(contrasts[y], contrasts[y + 2]);
        const Row column = most(others, row);
        for (size_t x = 1; x < kColumns - 1; ++x) {
            if (row[x] >
                std::max({uint8_t{kLeastContrast}, others[x], column[x - 1], column[x + 1]}))
                keypoints.push_back({kLeft + int(x), kBodyMargin + y, row[x]});
        }
    }
    std::ranges::sort(keypoints, {}, [](const Keypoint& keypoint) {
        return std::tuple(-keypoint.contrast, keypoint.y, keypoint.x);
    });
    keypoints.resize(std::min(keypoints.size(), kMostKeypoints));
}

}  // namespace camera
