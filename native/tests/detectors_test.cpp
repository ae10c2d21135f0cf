#include "check.h"
#include "hog_cascade.h"
#include "network_detector.h"
#include "suppression.h"

using namespace camera;

namespace {

constexpr HogWindow kWindow = {8, 16, 18, 48};

template <typename Value>
std::vector<Value> random_values(std::mt19937& random, int count, int lowest, int highest) {
    std::vector<Value> values;
    while (count--) values.push_back(Value(between(random, lowest, highest)));
    return values;
}

HogStage random_stage(std::mt19937& random) {
    auto blocks = random_values<int>(random, 3, 0, kWindow.block_count() - 1);
    return {blocks,    random_values<int8_t>(random, 2 * 3 * kBlockFeatures, -127, 127),
            {1e-5, 0}, {0, 1e-10},
            0.5,       0,
            -0.5};
}

std::vector<LayerWeights> random_layers(std::mt19937& random) {
    std::vector<LayerWeights> layers = {{16, 4, 4, 4, 2, 2, {}, {}, {}},
                                        {32, 3, 3, 16, 3, 2, {}, {}, {}},
                                        {5, 2, 1, 32, 1, 1, {}, {}, {}}};
    for (LayerWeights& layer : layers) {
        layer.weights = random_values<int8_t>(
            random, layer.outputs * layer.kernel_rows * layer.kernel_columns * layer.inputs, -64,
            64);
        layer.biases = random_values<int16_t>(random, layer.outputs, -32768, 32767);
        if (layer.outputs != 5)
            layer.multipliers = random_values<int16_t>(random, layer.outputs, 1, 400);
    }
    return layers;
}

NetworkDetector random_detector(std::mt19937& random, const Picture& picture) {
    return {
        random_layers(random), {1e-4, 1e-5, 1e-5, 1e-5, 1e-5}, 48, picture.width, picture.height,
        {30, 48, 111, 900}};
}

}  // namespace

TEST(the_cascade_is_the_same_with_all_kernels) {
    check_twins(10, [](Picture& picture, std::mt19937& random, auto& values) {
        HogCascade cascade(kWindow, {random_stage(random), random_stage(random)});
        Background background(picture.width, picture.height);
        background.compare(picture, 20);
        const auto boxes = random_boxes(random, picture, 10);
        append(values, cascade.detect(picture, nullptr, {}, {40, 1.3, 0}));
        append(values, cascade.detect(picture, &background, boxes, {24, 1.3, 0.5}));
        std::vector<uint8_t> features(size_t(kWindow.block_count() * kBlockFeatures));
        for (const Box& box : boxes) {
            cascade.describe(picture, box, features.data());
            values.insert(values.end(), features.begin(), features.end());
        }
    });
}

TEST(the_network_is_the_same_with_all_kernels) {
    check_twins(15, [](Picture& picture, std::mt19937& random, auto& values) {
        NetworkDetector detector = random_detector(random, picture);
        Background background(picture.width, picture.height);
        background.compare(picture, 20);
        load_noise(picture, picture.width, picture.height, 77);
        background.compare(picture, 20);
        std::vector<Look> looks;
        for (const Box& box : random_boxes(random, picture, 6))
            looks.push_back({box, box.height()});
        detector.choose(looks, 3'000'000);
        append(values, detector.detect(picture, &background, 0.01));
    });
}

TEST(overlapping_looks_share_their_work_and_the_budget_ends_the_list) {
    std::mt19937 random(3);
    Picture picture(200, 200, "plain");
    NetworkDetector detector = random_detector(random, picture);
    const Look here = {{50, 50, 70, 70}, 48}, there = {{150, 150, 170, 170}, 48};
    auto work_of = [&](std::vector<Look> looks, int64_t budget, size_t taken) {
        CHECK(detector.choose(looks, budget) == taken);
        detector.detect(picture, nullptr, 0.5);
        return detector.work();
    };
    const int64_t one = work_of({here}, 1 << 30, 1);
    CHECK(one > 0 && work_of({here, here}, 1 << 30, 2) == one);
    CHECK(work_of({here, there}, 1 << 30, 2) > one);
    CHECK(work_of({here, there}, one, 1) == one);
}

TEST(a_cell_set_gives_back_exactly_what_was_added) {
    std::mt19937 random(5);
    for (int width : {1, 63, 64, 65, 128, 200}) {
        CellSet cells;
        cells.reset(width, 6);
        for (int round = 0; round < 50; ++round) {
            std::vector<int> wanted(size_t(width) * 6), got = wanted;
            int added = 0;
            for (int count = 0; count < 3; ++count) {
                const int left = between(random, -20, width), top = between(random, -2, 6);
                const Rect rect = {left, top, left + between(random, -3, 140),
                                   top + between(random, 0, 4)};
                added += cells.add(rect);
                for (int i = 0; i < width * 6; ++i) {
                    const int x = i % width, y = i / width;
                    wanted[size_t(i)] |=
                        x >= rect.left && x < rect.right && y >= rect.top && y < rect.bottom;
                }
            }
            cells.drain([&](int y, int first, int end) {
                for (int x = first; x < end; ++x) ++got[size_t(y * width + x)];
            });
            CHECK(got == wanted && added == std::ranges::count(wanted, 1));
        }
    }
}

TEST(suppression_keeps_the_best_of_each_cluster_and_lets_its_neighbours_vote) {
    std::vector<Detection> found = {{{3, 0, 23, 40}, 0.25},
                                    {{100, 0, 120, 40}, 0.5},
                                    {{0, 0, 20, 40}, 0.5},
                                    {{105, 5, 110, 15}, 0.1}};
    suppress(found, {0.5, 0.9, 0.6});
    CHECK(found.size() == 2 && found[0].box.left == 100 && found[1].box.left == 1 &&
          found[1].score == 0.5);
}

TEST(models_that_do_not_add_up_are_refused) {
    std::mt19937 random(7);
    HogStage outside = random_stage(random), short_of_weights = outside;
    outside.blocks[0] = kWindow.block_count();
    short_of_weights.weights.pop_back();
    CHECK(refuses([&] { HogCascade(kWindow, {outside}); }));
    CHECK(refuses([&] { HogCascade(kWindow, {short_of_weights}); }));
    CHECK(refuses([&] { HogCascade({8, 16, 99, 48}, {}); }));
    auto saturating = random_layers(random), mismatched = saturating, strideless = saturating;
    saturating[1].weights[0] = 65;
    mismatched.erase(mismatched.begin());
    strideless[0].stride_down = 0;
    for (const auto& layers : {saturating, mismatched, strideless})
        CHECK(refuses([&] { Network{layers}; }));
}
