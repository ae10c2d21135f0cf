// Boosted trees on eight neighbouring windows at once. All three nodes of a tree are measured,
// which costs less than a branch that cannot be predicted.
#pragma once

#include "kernels.h"
#include "kernels/vector.h"

namespace camera::KERNEL_SET {

inline Vector corner_sum(const uint16_t* at, const int32_t (&corners)[4]) {
    return subtract16(add16(load(at + corners[0]), load(at + corners[3])),
                      add16(load(at + corners[1]), load(at + corners[2])));
}

inline Vector measure(const uint16_t* at, const RectangleSum& rectangle, Divisor divisor) {
    const Vector sum = corner_sum(at, rectangle.corners);
    if (divisor == Divisor::kNone || !rectangle.to_magnitude) return sum;
    // The lanes beyond the last window hold any value, and must not divide by zero either.
    const Vector magnitude =
        max16(corner_sum(at + rectangle.to_magnitude, rectangle.corners), splat16(1));
    const Vector share = divide16(max16(sum, zero()), magnitude, 16384);
    return divisor == Divisor::kSquared ? divide16(share, magnitude, float(8 * rectangle.area))
                                        : share;
}

inline void sum_rectangle(const uint16_t* integrals, int count, const RectangleSum& sum,
                          Divisor divisor, int16_t* out) {
    for (int x = 0; x < count; x += kLanes) store(out + x, measure(integrals + x, sum, divisor));
}

inline Vector choose(Vector mask, Vector if_clear, Vector if_set) {
    return add16(if_clear, both(mask, subtract16(if_set, if_clear)));
}

template <bool kDivided>
Vector score_lanes(const uint16_t* at, const PlacedTree* tree, const PlacedTree* end,
                   Divisor divisor, Vector rejection) {
    Vector score = zero(), alive = splat16(-1);
    for (; tree < end; ++tree) {
        auto above = [&](int node) {
            return greater16(measure(at, tree->sums[node], kDivided ? divisor : Divisor::kNone),
                             splat32(tree->thresholds[node]));
        };
        auto leaf = [&](int node) {
            return choose(above(node), splat32(tree->leaves[2 * node - 2]),
                          splat32(tree->leaves[2 * node - 1]));
        };
        score = add_saturated16(score, choose(above(0), leaf(1), leaf(2)));
        alive = both(alive, greater16(score, rejection));
        if (!any(alive)) break;
    }
    return choose(alive, splat16(kRejected), score);
}

inline void score_windows(const uint16_t* integrals, int count, const PlacedTree* trees,
                          int tree_count, Divisor divisor, int rejection, int16_t* best) {
    const auto score = divisor == Divisor::kNone ? score_lanes<false> : score_lanes<true>;
    for (int x = 0; x < count; x += kLanes) {
        const Vector scores =
            score(integrals + x, trees, trees + tree_count, divisor, splat16(rejection));
        store(best + x, max16(load(best + x), scores));
    }
}

}  // namespace camera::KERNEL_SET
