#include "suppression.h"

#include <tuple>

namespace camera {

void suppress(std::vector<Detection>& detections, const Suppression& rule) {
    // A total order, so that no standard library's sort gives another result.
    std::ranges::sort(detections, std::greater(), [](const Detection& d) {
        return std::tuple(d.score, d.box.left, d.box.top, d.box.right, d.box.bottom);
    });
    size_t count = detections.size();
    for (size_t best = 0; best < count; ++best) {
        const Box winner = detections[best].box;
        Box sum = {};
        double weights = 0;
        size_t remaining = best + 1;
        for (size_t other = best; other < count; ++other) {
            const auto [box, score] = detections[other];
            const double shared = shared_area(winner, box),
                         joint = winner.area() + box.area() - shared;
            const double area = rule.of_smaller ? std::min(box.area(), winner.area()) : box.area();
            const bool contained = shared > rule.containment * area;
            if (other > best && shared <= rule.overlap * joint && !contained) {
                detections[remaining++] = detections[other];
            } else if (other == best || shared > rule.vote * joint) {
                sum = {sum.left + score * box.left, sum.top + score * box.top,
                       sum.right + score * box.right, sum.bottom + score * box.bottom};
                weights += score;
            }
        }
        detections[best].box = {sum.left / weights, sum.top / weights, sum.right / weights,
                                sum.bottom / weights};
        count = remaining;
    }
    detections.resize(count);
}

}  // namespace camera
