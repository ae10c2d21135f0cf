#include "boundaries.h"

#include <utility>

namespace camera {
namespace {

constexpr double kBeyond = 100;  // frame heights
constexpr double kOnBorder = 1e-9;
constexpr Spot kNowhere = {NAN, NAN};

Spot operator-(Spot a, Spot b) { return {a.x - b.x, a.y - b.y}; }
double cross(Spot a, Spot b) { return a.x * b.y - a.y * b.x; }
double dot(Spot a, Spot b) { return a.x * b.x + a.y * b.y; }

// One bit for each border of the frame that the spot is on.
int borders(Spot spot, double width) {
    return (spot.x < kOnBorder) | (spot.x > width - kOnBorder) << 1 | (spot.y < kOnBorder) << 2 |
           (spot.y > 1 - kOnBorder) << 3;
}

// Feet may be out of view, so a line that ends on the frame's border goes on.
void extend(Spot& end, Spot before, double width) {
    const Spot along = end - before;
    const double scale = borders(end, width) ? kBeyond / std::sqrt(dot(along, along)) : 0;
    end = {end.x + scale * along.x, end.y + scale * along.y};
}

}  // namespace

Boundaries::Shape::Shape(const Outline& points, bool closed, double frame_width)
    : bounds{INFINITY, INFINITY, -INFINITY, -INFINITY} {
    double area = 0, perimeter = 0;
    for (size_t index = 0; index < points.size(); ++index) {
        const Spot from = points[index], to = points[(index + 1) % points.size()];
        bounds = {std::min(bounds.left, from.x), std::min(bounds.top, from.y),
                  std::max(bounds.right, from.x), std::max(bounds.bottom, from.y)};
        if (!closed && index + 1 == points.size()) break;
        const double squared = dot(to - from, to - from);
        require(squared > 0 && std::isfinite(squared), "an edge has no length");
        const bool on_border = closed && (borders(from, frame_width) & borders(to, frame_width));
        edges.push_back({from, to, to - from, 1 / squared, on_border});
        area += cross(from, to) / 2, perimeter += std::sqrt(squared);
    }
    depth = std::abs(area) / perimeter;
}

bool Boundaries::Shape::is_near(Spot spot, double distance) const {
    if (spot.x < bounds.left - distance || spot.x > bounds.right + distance ||
        spot.y < bounds.top - distance || spot.y > bounds.bottom + distance)
        return false;
    return std::ranges::any_of(edges, [&](const Edge& edge) {
        const Spot offset = spot - edge.from;
        const double share =
            std::clamp(dot(offset, edge.along) * edge.inverse_squared_length, 0.0, 1.0);
        const Spot gap = {offset.x - share * edge.along.x, offset.y - share * edge.along.y};
        return !edge.on_border && dot(gap, gap) <= distance * distance;
    });
}

bool Boundaries::Shape::contains(Spot spot) const {
    if (spot.x < bounds.left || spot.x > bounds.right || spot.y < bounds.top ||
        spot.y > bounds.bottom)
        return false;
    return net_crossings(spot, {bounds.right + 1, spot.y}) != 0;
}

int Boundaries::Shape::net_crossings(Spot from, Spot to) const {
    const Spot step = to - from;
    // Each corner is judged once, so a step right through it crosses one edge, not two or none.
    bool left_of_step = cross(edges.front().from - from, step) > 0;
    int net = 0;
    for (const Edge& edge : edges) {
        const bool was_left = std::exchange(left_of_step, cross(edge.to - from, step) > 0);
        if (was_left != left_of_step)
            net +=
                (cross(to - edge.from, edge.along) > 0) - (cross(from - edge.from, edge.along) > 0);
    }
    return net;
}

Boundaries::Boundaries(const std::vector<Outline>& lines, const std::vector<Outline>& zones,
                       double width)
    : line_count_(lines.size()), width_(width) {
    require(width > 1e-4 && width < 1e4, "the frame's width is out of range");
    for (Outline line : lines) {
        require(line.size() >= 2, "a line needs two points");
        extend(line.front(), line[1], width);
        extend(line.back(), line[line.size() - 2], width);
        shapes_.emplace_back(line, false, width);
    }
    for (const Outline& zone : zones) {
        require(zone.size() >= 3, "a zone needs three points");
        shapes_.emplace_back(zone, true, width);
    }
}

// A zone that reaches the frame's border holds the feet beyond it.
Spot Boundaries::within_frame(Spot spot) const {
    constexpr double kInset = 1e-6;
    return {std::clamp(spot.x, kInset, width_ - kInset), std::clamp(spot.y, kInset, 1 - kInset)};
}

void Boundaries::advance(Spot feet, double margin, std::span<Spot> state,
                         std::vector<Change>& changes) const {
    require(state.size() == size(), "a state needs one spot for each shape");
    for (size_t line = 0; line < line_count_; ++line) {
        if (shapes_[line].is_near(feet, margin)) continue;
        const Spot before = std::exchange(state[line], feet);
        if (std::isnan(before.x)) continue;
        if (const int net = shapes_[line].net_crossings(before, feet))
            changes.push_back({line, net});
    }
    feet = within_frame(feet);
    for (size_t zone = line_count_; zone < size(); ++zone) {
        const Shape& shape = shapes_[zone];
        const bool inside = shape.contains(feet);
        if (inside != std::isnan(state[zone].x)) continue;
        if (shape.is_near(feet, inside ? std::min(margin, shape.depth / 2) : margin)) continue;
        state[zone] = inside ? feet : kNowhere;
        changes.push_back({zone, inside ? 1 : -1});
    }
}

bool Boundaries::in_any_zone(Spot feet) const {
    return std::ranges::any_of(std::span(shapes_).subspan(line_count_), [&](const Shape& zone) {
        return zone.contains(within_frame(feet));
    });
}

}  // namespace camera
