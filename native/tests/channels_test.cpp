#include "boosting.h"
#include "channel_detector.h"
#include "check.h"
#include "suppression.h"

using namespace camera;

namespace {

constexpr ChannelWindow kWindow = {6, 10, 8, 16};
constexpr ChannelSet kUsual = {4, 3, 6, 1, false, true, Normalisation::kLocal};

ChannelSet random_set(std::mt19937& random) {
    auto coin = [&] { return random() % 2 == 1; };
    return {coin() ? 2 : 4,
            1 + 2 * between(random, 0, 2),
            coin() ? 6 : between(random, 4, 12),
            1 + coin(),
            coin(),
            coin(),
            Normalisation(between(random, 0, 3))};
}

std::vector<Tree> random_trees(std::mt19937& random, const ChannelSet& set) {
    std::vector<Tree> trees(9);
    for (Tree& tree : trees) {
        for (Feature& feature : tree.features) {
            const int left = between(random, 0, 4), top = between(random, 0, 7);
            feature = {between(random, 0, set.count() - 1),
                       {left, top, left + between(random, 1, 2), top + between(random, 1, 3)}};
        }
        for (int& threshold : tree.thresholds) threshold = 1 << between(random, 3, 11);
        for (int& leaf : tree.leaves) leaf = between(random, -9000, 12000);
    }
    return trees;
}

}  // namespace

TEST(channel_detections_are_the_same_with_all_kernels) {
    check_twins(24, [](Picture& picture, std::mt19937& random, auto& values) {
        const ChannelSet set = random_set(random);
        ChannelDetector detector(set, kWindow,
                                 {random_trees(random, set), random_trees(random, set)}, 1e-4, 0);
        Background background(picture.width, picture.height);
        background.compare(picture, 20);
        std::vector<ChannelLevel> levels;
        for (double height = 14; height < 150; height *= 1.2) levels.push_back({height, 10, 100});
        const auto boxes = random_boxes(random, picture, 8);
        for (Background* mask : {&background, static_cast<Background*>(nullptr)}) {
            const ChannelSearch search = {between(random, 1, 4), -5000, -5000, 0.3};
            append(values, detector.detect(picture, mask, boxes, levels, search));
        }
        std::vector<uint8_t> cells(size_t(set.count() * kWindow.across * kWindow.down));
        for (const Box& box : boxes) {
            detector.describe(picture, box, cells.data());
            values.insert(values.end(), cells.begin(), cells.end());
        }
    });
}

TEST(a_scan_scores_each_window_as_the_trainer_measures_it) {
    std::mt19937 random(5);
    Picture picture(90, 70, kernel_sets()[0]);
    load_noise(picture, 90, 70, 2);
    for (int round = 0; round < 12; ++round) {
        const ChannelSet set = random_set(random);
        auto trees = random_trees(random, set);
        for (Tree& tree : trees) {
            for (int& leaf : tree.leaves) leaf /= 8;
        }
        ChannelDetector detector(set, kWindow, {trees}, 1e-4, 0);
        const ChannelLevel level = {24, 0, 200};
        const auto found =
            detector.detect(picture, nullptr, {}, {&level, 1}, {1, kRejected, kRejected, 0});
        CHECK(found.size() > 50);
        std::vector<uint8_t> cells(size_t(set.count() * kWindow.across * kWindow.down));
        for (const auto& [box, reported] : found) {
            detector.describe(picture, box, cells.data());
            WindowStack stack(set, kWindow, cells);
            int score = 0;
            for (const Tree& tree : trees) {
                auto above = [&](int node) {
                    return stack.measure(tree.features[node])[0] > tree.thresholds[node];
                };
                score += tree.leaves[above(0) ? 2 + above(2) : above(1)];
            }
            CHECK(reported == probability(1e-4 * score));
        }
    }
}

TEST(suppression_can_go_by_the_smaller_box) {
    for (const bool of_smaller : {false, true}) {
        std::vector<Detection> found = {{{0, 0, 10, 10}, 0.9}, {{0, 0, 40, 40}, 0.5}};
        suppress(found, {1, 0.65, 1, of_smaller});
        CHECK(found.size() == (of_smaller ? 1 : 2));
    }
}

TEST(channel_models_and_searches_are_checked) {
    std::mt19937 random(1);
    for (const Feature& feature :
         {Feature{10, {0, 0, 1, 1}}, Feature{0, {0, 0, 7, 1}}, Feature{0, {2, 2, 2, 3}}}) {
        auto trees = random_trees(random, kUsual);
        trees[3].features[2] = feature;
        CHECK(refuses([&] { ChannelDetector(kUsual, kWindow, {trees}, 0.01, 0); }));
    }
    ChannelDetector detector(kUsual, kWindow, {}, 0.01, 0);
    const Picture picture(64, 48, "plain");
    for (const ChannelLevel& level : {ChannelLevel{1, 0, 9}, {NAN, 0, 9}, {20, NAN, 9}})
        CHECK(refuses([&] { detector.detect(picture, nullptr, {}, {&level, 1}, {1, 0, 0, 0}); }));
    const uint8_t bins[4] = {};
    const int zero[] = {0}, two[] = {2};
    CHECK(refuses([&] { best_stump(bins, 2, two, zero, two); }));
    CHECK(refuses([&] { best_stump(bins, 2, zero, two, two); }));
}
