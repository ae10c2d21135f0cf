// A test is a function that registers itself. These tests need nothing but a compiler.
#pragma once

#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "picture.h"

struct Test {
    const char* name;
    void (*run)();
};

inline std::vector<Test> all_tests;

#define TEST(name)                                                                                \
    static void name();                                                                           \
    [[maybe_unused]] static const bool name##_added = (all_tests.push_back({#name, name}), true); \
    static void name()

#define CHECK(condition)                                                                \
    do {                                                                                \
        if (!(condition))                                                               \
            throw std::logic_error(std::to_string(__LINE__) + ": failed: " #condition); \
    } while (false)

inline bool refuses(auto action) {
    try {
        action();
    } catch (const std::invalid_argument&) {
        return true;
    }
    return false;
}

inline int between(std::mt19937& random, int lowest, int highest) {
    return lowest + int(random() % unsigned(highest - lowest + 1));
}

// Planes with no slack at all, so that the sanitizer sees any read past them. A third of the pixels
// are black and a third white: extremes are where vector arithmetic overflows.
inline void load_noise(camera::Picture& picture, int width, int height, unsigned seed) {
    std::mt19937 random(seed);
    std::vector<uint8_t> pixels[3];
    std::array<camera::PlaneView, 3> views;
    for (size_t plane = 0; plane < 3; ++plane) {
        const int across = plane ? (width + 1) / 2 : width,
                  down = plane ? (height + 1) / 2 : height;
        pixels[plane].resize(size_t(across * down));
        for (uint8_t& pixel : pixels[plane])
            pixel = uint8_t(std::clamp(between(random, -255, 510), 0, 255));
        views[plane] = {pixels[plane].data(), across, down, across};
    }
    picture.load(views, seed % 2);
}

// Some far outside the picture, some tiny, some larger than it.
inline std::vector<camera::Box> random_boxes(std::mt19937& random, const camera::Picture& picture,
                                             int count) {
    std::vector<camera::Box> boxes;
    while (count--) {
        const double left = between(random, -200, 4 * picture.width) / 4.0;
        const double top = between(random, -200, 4 * picture.height) / 4.0;
        const double height = std::pow(2.0, between(random, -10, 110) / 10.0);
        boxes.push_back({left, top, left + height * between(random, 2, 12) / 10, top + height});
    }
    return boxes;
}

inline void append(std::vector<double>& values, const camera::Plane& plane) {
    for (int y = 0; y < plane.height(); ++y)
        values.insert(values.end(), plane.row(y), plane.row(y) + plane.width());
}

inline void append(std::vector<double>& values, const std::vector<camera::Detection>& detections) {
    for (const auto& [box, score] : detections)
        values.insert(values.end(), {box.left, box.top, box.right, box.bottom, score});
}

// compute(picture, random, values) must give the same values with every kernel set.
inline void check_twins(unsigned rounds, auto compute) {
    size_t compared = 0;
    for (unsigned seed = 0; seed < rounds; ++seed) {
        std::vector<std::vector<double>> results;
        for (const std::string& kernels : camera::kernel_sets()) {
            std::mt19937 random(seed);
            const int width = between(random, 16, 150), height = between(random, 16, 120);
            camera::Picture picture(width, height, kernels);
            load_noise(picture, width, height, seed);
            compute(picture, random, results.emplace_back());
            CHECK(results.back() == results.front());
        }
        compared += results.front().size();
    }
    CHECK(compared > rounds);
}
