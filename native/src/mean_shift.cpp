#include "mean_shift.h"

namespace camera {
namespace {

constexpr float kHalfWidth = 8, kHalfHeight = 20;  // of the box, in the patch
constexpr float kFlowWidth = 1.4f;  // inside an evenly coloured coat a kernel feels no motion
constexpr float kClearAcross = 1.5f * kHalfWidth, kClearDown = 1.1f * kHalfHeight;
constexpr float kSurroundingsWeight = 2;
constexpr int kIterations = 10;
constexpr float kConverged = 0.1f;
constexpr float kLargestLambda = 0.03f, kScaleGain = 0.4f;  // one frame's λ is mostly noise
constexpr float kLearning = 0.15f, kRemembering = 0.06f;    // the second keeps it from drifting
constexpr float kTiny = 1e-4f;

Box moved(const Box& box, double x, double y) {
    return {box.left + x, box.top + y, box.right + x, box.bottom + y};
}

void normalise(std::span<float> counts, float total) {
    const float share = 1 / (total + kTiny);
    for (float& count : counts) count *= share;
}

}  // namespace

void MeanShift::cut(const Picture& picture, const Box& box) {
    check_box(box);
    const Box area = enlarged(box, kAcross / (2 * kHalfWidth), kDown / (2 * kHalfHeight));
    patch_.cut(picture, area, sampler_);
    auto edge = [](double offset, double side, int count) {
        return nearest(std::clamp(offset / side, 0.0, 1.0) * count);
    };
    in_view_ = {edge(-area.left, area.width(), kAcross), edge(-area.top, area.height(), kDown),
                edge(picture.width - area.left, area.width(), kAcross),
                edge(picture.height - area.top, area.height(), kDown)};
}

Box MeanShift::placed(const Window& window, const Box& cut_at) {
    const Box box = moved(cut_at, (window.x - kAcross / 2) * cut_at.width() / (2 * kHalfWidth),
                          (window.y - kDown / 2) * cut_at.height() / (2 * kHalfHeight));
    return enlarged(box, window.size, window.size);
}

// Each pixel under the kernel, with its offset as a share of the kernel's half axes.
void MeanShift::visit(const Window& window, auto in_view, auto out_of_view) const {
    const float half_width = half_width_ * window.size, half_height = kHalfHeight * window.size;
    const float per_column = 1 / half_width;
    for (int y = nearest(window.y - half_height); y < nearest(window.y + half_height); ++y) {
        const float down = (float(y) + 0.5f - window.y) / half_height;
        const float reach = half_width * std::sqrt(std::max(0.0f, 1 - down * down));
        const bool row_in_view = y >= in_view_.top && y < in_view_.bottom;
        const size_t half = down < 0 ? 0 : kColours;
        for (int x = nearest(window.x - reach), end = nearest(window.x + reach); x < end; ++x) {
            const float across = (float(x) + 0.5f - window.x) * per_column;
            if (row_in_view && x >= in_view_.left && x < in_view_.right) {
                in_view(across, down, half + patch_.bins[y * kAcross + x]);
            } else {
                out_of_view(across, down);
            }
        }
    }
}

// Eq. 5.2, with the Epanechnikov kernel.
void MeanShift::count_inside(const Window& window) {
    candidate_.fill(0);
    float total = 0;
    auto count = [&](float x, float y, size_t bin) {
        const float weight = std::max(1 - x * x - y * y, kTiny);
        candidate_[bin] += weight, total += weight;
    };
    visit(window, count, [](float, float) {});
    normalise(candidate_, total);
}

void MeanShift::count_surroundings(const Window& window) {
    surroundings_.fill(0);
    int total = 0;
    for (int y = in_view_.top; y < in_view_.bottom; ++y) {
        const bool beside = std::abs(float(y) + 0.5f - window.y) <= kClearDown;
        for (int x = in_view_.left + y % 2; x < in_view_.right; x += 2) {
            if (!beside || std::abs(float(x) + 0.5f - window.x) > kClearAcross)
                ++surroundings_[patch_.bins[y * kAcross + x]], ++total;
        }
    }
    normalise(surroundings_, float(total));
}

// How likely a pixel of this colour is the target's, and not of its surroundings.
float MeanShift::distinctness(const Histogram& target, size_t bin) const {
    const float in_its_half = 2 * target[bin];
    return in_its_half /
           (in_its_half + kSurroundingsWeight * surroundings_[bin % kColours] + kTiny);
}

// Eq. 5.6 and 5.13, with the weights of eq. 5.5. What lies beyond the frame gets the mean weight:
// with none, the kernel would be pushed back into view.
MeanShift::Pull MeanShift::pull_on(const Window& window) {
    count_inside(window);
    Histogram weights;
    weights.fill(-1);
    auto weight_of = [&](size_t bin) {  // few of the bins occur
        if (weights[bin] < 0)
            weights[bin] = std::sqrt(distinctness(target_, bin) * target_[bin] / candidate_[bin]);
        return weights[bin];
    };
    struct Sums {
        float x = 0, y = 0, radius = 0, weight = 0, count = 0;
        void add(float across, float down, float by) {
            x += by * across, y += by * down, weight += by, ++count;
            radius += by * std::sqrt(across * across + down * down);
        }
    } seen, unseen;
    visit(
        window, [&](float x, float y, size_t bin) { seen.add(x, y, weight_of(bin)); },
        [&](float x, float y) { unseen.add(x, y, 1); });
    if (seen.weight < kTiny) return {0, 0, fitting_radius_};
    const float mean = seen.weight / seen.count, total = seen.weight + mean * unseen.count;
    return {(seen.x + mean * unseen.x) / total * half_width_ * window.size,
            (seen.y + mean * unseen.y) / total * kHalfHeight * window.size,
            (seen.radius + mean * unseen.radius) / total};
}

MeanShift::Window MeanShift::converge() {
    Window window;
    for (int iteration = 0; iteration < kIterations; ++iteration) {
        const Pull pull = pull_on(window);
        window.x += pull.x, window.y += pull.y;
        if (pull.x * pull.x + pull.y * pull.y < kConverged * kConverged) break;
    }
    return window;
}

void MeanShift::start(const Picture& picture, const Box& box, float width) {
    half_width_ = width * kHalfWidth;
    cut(picture, box);
    count_surroundings({});
    count_inside({});
    first_ = target_ = candidate_;
    fitting_radius_ = pull_on({}).radius;
}

MeanShift::Match MeanShift::find(const Picture& picture, const Box& guess, Scale scale) {
    cut(picture, guess);
    Window window = converge();
    count_surroundings(window);
    if (scale != Scale::fixed) {
        // Even weights have a mean radius of 2/3, so against the printed 1/2 every window grows.
        const float radius = pull_on(window).radius;
        window.size += scale == Scale::printed
                           ? radius - 0.5f
                           : kScaleGain * std::clamp(radius - fitting_radius_, -kLargestLambda,
                                                     kLargestLambda);
    }
    const Pull pull = pull_on(window);
    window.x += pull.x, window.y += pull.y;
    count_inside(window);
    float shared = 0, total = kTiny;
    for (size_t bin = 0; bin < first_.size(); ++bin) {
        if (first_[bin] == 0) continue;
        const float weight = distinctness(first_, bin);
        shared += weight * std::sqrt(first_[bin] * candidate_[bin]), total += weight * first_[bin];
    }
    return {placed(window, guess), std::min(shared / total, 1.0f)};
}

void MeanShift::learn() {
    for (size_t bin = 0; bin < target_.size(); ++bin) {
        const float share = target_[bin] + kLearning * (candidate_[bin] - target_[bin]) +
                            kRemembering * (first_[bin] - target_[bin]);
        target_[bin] = share < 1e-12f ? 0 : share;  // denormal numbers are very slow on an Atom
    }
}

BoxFlow MeanShift::flow(const Picture& before, const Picture& after, const Box& box, Shift guess) {
    require_size(after, before.width, before.height);
    start(before, box, kFlowWidth);
    // A box is never centred on its colours, and that offset is no motion.
    const Box from = placed(converge(), box);
    const Match to = find(after, moved(from, guess.x, guess.y), Scale::fixed);
    return {{to.box.centre_x() - from.centre_x(), to.box.centre_y() - from.centre_y()},
            to.likeness};
}

}  // namespace camera
