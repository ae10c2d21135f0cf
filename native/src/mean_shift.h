// Mean shift on colour, and through scale (Dulai's §5.1). It works on a patch in which the target
// always has the same size, so a tall target costs no more than a small one.
#pragma once

#include "flow.h"
#include "patch.h"

namespace camera {

enum class Scale {
    fixed,
    adaptive,  // eq. 5.13, less its value on the first frame
    printed,   // eq. 5.13 as it stands
};

class MeanShift {
  public:
    struct Match {
        Box box;
        double likeness;  // to the first frame, from 0 to 1; colours of the surroundings count less
    };

    // `width` is the kernel's share of the box's: a person's box is loose at the sides.
    void start(const Picture& picture, const Box& box, float width = 0.8f);
    Match find(const Picture& picture, const Box& guess, Scale scale);
    // Moves the target's colours towards those of the last match.
    void learn();

    // In place of KLT. This starts afresh on `before`, and the likeness is the agreement.
    BoxFlow flow(const Picture& before, const Picture& after, const Box& box, Shift guess);

  private:
    static constexpr int kAcross = 48, kDown = 80;
    // The upper and the lower half are counted apart, so that a coat is not taken for trousers.
    using Histogram = std::array<float, 2 * kColours>;
    struct Window {
        float x = kAcross / 2, y = kDown / 2, size = 1;
    };
    // Weighted means over the kernel; the radius is 1 at its rim.
    struct Pull {
        float x, y, radius;
    };

    void cut(const Picture& picture, const Box& box);
    static Box placed(const Window& window, const Box& cut_at);
    void count_surroundings(const Window& window);
    void count_inside(const Window& window);
    void visit(const Window& window, auto in_view, auto out_of_view) const;
    float distinctness(const Histogram& target, size_t bin) const;
    Pull pull_on(const Window& window);
    Window converge();

    ColourPatch<kAcross, kDown> patch_;
    Rect in_view_{};
    Histogram first_{}, target_{}, candidate_{};
    std::array<float, kColours> surroundings_{};
    float half_width_ = 1, fitting_radius_ = 0;
    Sampler sampler_;
};

}  // namespace camera
