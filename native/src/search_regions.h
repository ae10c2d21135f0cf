#pragma once

#include "foreground.h"

namespace camera {

// The boxes of window centres that are worth scanning for objects of about one size. Boxes are
// joined wherever the channels that their windows share make that cheaper.
class SearchRegions {
  public:
    struct Size {
        double width, height;
    };

    void reset(Size object, Size window) { object_ = object, window_ = window, boxes_.clear(); }
    std::span<const Box> boxes() const { return boxes_; }

    void add(Box box) {
        for (size_t index = 0; index < boxes_.size();) {
            const Box other = boxes_[index];
            const Box joint = {std::min(box.left, other.left), std::min(box.top, other.top),
                               std::max(box.right, other.right),
                               std::max(box.bottom, other.bottom)};
            if (cost(joint) > cost(box) + cost(other)) {
                ++index;
                continue;
            }
            boxes_[index] = boxes_.back();
            boxes_.pop_back();
            box = joint, index = 0;
        }
        boxes_.push_back(box);
    }

    void add_foreground(const Foreground& foreground, const Box& centres, double least_share) {
        const double across = object_.width / 3, down = object_.height / 8;
        for (double top = centres.top; top < centres.bottom; top += down) {
            const double y = top + down / 2, reach = object_.height / 2;
            for (double left = centres.left; left < centres.right; left += across) {
                const double x = left + across / 2, side = object_.width / 2;
                if (foreground.share({x - side, y - reach, x + side, y + reach}) >= least_share)
                    add({left, top, left + across, top + down});
            }
        }
    }

    // `range` is the factor by which a box's height may differ from the object's.
    void add_tracked(std::span<const Box> tracked, double range) {
        const double reach = object_.height / 10;
        for (const Box& box : tracked) {
            if (box.height() > object_.height * range || box.height() * range < object_.height)
                continue;
            const double x = box.centre_x(), y = box.centre_y();
            add({x - reach, y - reach, x + reach, y + reach});
        }
    }

  private:
    double cost(const Box& box) const {
        return (box.width() + window_.width) * (box.height() + window_.height);
    }

    Size object_{}, window_{};
    std::vector<Box> boxes_;
};

}  // namespace camera
