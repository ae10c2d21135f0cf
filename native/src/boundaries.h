#pragma once

#include <vector>

#include "geometry.h"

namespace camera {

struct Spot {
    double x, y;
};

// Counting lines and zones, in a frame that is 1 high.
class Boundaries {
  public:
    using Outline = std::vector<Spot>;
    struct Change {
        size_t shape;
        int by;  // positive is in
    };

    Boundaries(const std::vector<Outline>& lines, const std::vector<Outline>& zones, double width);

    // Moves one walker's feet. A side is taken only at `margin` from a shape's outline, so swaying
    // changes nothing. `state` has a spot for each shape: for a line, where the feet were last
    // clear of it; for a zone, where they entered it. It is NaN when there is none.
    void advance(Spot feet, double margin, std::span<Spot> state,
                 std::vector<Change>& changes) const;
    bool in_any_zone(Spot feet) const;
    size_t size() const { return shapes_.size(); }

  private:
    struct Edge {
        Spot from, to, along;
        double inverse_squared_length;
        bool on_border;
    };
    struct Shape {
        Shape(const Outline& points, bool closed, double frame_width);
        bool is_near(Spot spot, double distance) const;
        bool contains(Spot spot) const;
        int net_crossings(Spot from, Spot to) const;

        std::vector<Edge> edges;
        Box bounds;
        double depth = 0;  // area over perimeter: about half the way to a zone's middle
    };
    Spot within_frame(Spot spot) const;

    std::vector<Shape> shapes_;
    size_t line_count_;
    double width_;
};

}  // namespace camera
