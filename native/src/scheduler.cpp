#include "scheduler.h"

#include <utility>

namespace camera {
namespace {

constexpr double kLikely = 0.55;
// Still worth this much: the scene's model may be wrong, or someone is on a stair.
constexpr double kImplausible = 0.1;

constexpr double kLeastForeground = 0.1, kForegroundUrgency = 4.5;
constexpr int kPatchOverhead = 3;                       // the work around a patch, in places
constexpr double kRestSeconds = 0.25, kMostRested = 9;  // a place that was just searched can wait
constexpr double kFirstPatchUrgency = 1.3, kLeastUrgency = 0.4;
constexpr size_t kMostLooks = 1000;

// Sorts the least `count` to the front, and returns them. No two keys may be equal.
template <typename Value>
std::span<Value> least(std::vector<Value>& values, size_t count, auto key) {
    const auto front = std::span(values).first(std::min(count, values.size()));
    std::ranges::nth_element(values, values.begin() + std::ssize(front), {}, key);
    std::ranges::sort(front, {}, key);
    return front;
}

}  // namespace

Scheduler::Scheduler(std::span<const Place> places) {
    for (const auto& [body, surround, look, patch] : places) {
        check_box(body), check_box(surround);
        require(patch >= 0 && patch < double(places.size()), "a patch's number is out of range");
        sites_.push_back({look, size_t(patch), 0, -INFINITY});
        outlines_.push_back({Foreground::cells(body), Foreground::cells(surround)});
        patches_.resize(std::max(patches_.size(), size_t(patch) + 1));
    }
}

void Scheduler::weigh(std::span<const PlaceWeight> weights) {
    require(weights.size() == sites_.size(), "each place needs one weight");
    likely_.clear(), plausible_.clear();
    for (auto& places : implausible_) places.clear();
    for (uint32_t place = 0, others = 0; place < weights.size(); ++place) {
        const auto [fit, promise] = weights[place];
        sites_[place].worth = std::max(fit, kImplausible) * promise;
        if (fit > kLikely) likely_.push_back(place);
        (fit > kImplausible ? plausible_ : implausible_[others++ % kTurns]).push_back(place);
    }
}

const std::vector<Look>& Scheduler::plan(double time, std::span<const TrackLook> tracks,
                                         const Foreground& unexplained, size_t sweep) {
    require(std::isfinite(time), "the time is not a number");
    time_ = time, track_count_ = tracks.size();
    find_stirring(unexplained);
    rank_patches();
    agenda_.clear();
    for (size_t track = 0; track < tracks.size(); ++track) {
        if (tracks[track].urgency > kLeastUrgency)
            agenda_.push_back({tracks[track].urgency, agenda_.size(), track, true});
    }
    for (uint32_t place : stirring_) {
        if (const double urgency = patches_[sites_[place].patch].urgency)
            agenda_.push_back({urgency, agenda_.size(), place, false});
    }
    auto rank = [](const Candidate& look) { return std::pair(-look.urgency, look.arrival); };
    agenda_.resize(least(agenda_, kMostLooks, rank).size());
    if (sweep) add_stalest(sweep);
    looks_.clear();
    for (const Candidate& next : agenda_)
        looks_.push_back(next.is_track ? tracks[next.index].look : sites_[next.index].look);
    return looks_;
}

void Scheduler::find_stirring(const Foreground& unexplained) {
    for (uint32_t place : stirring_) patches_[sites_[place].patch] = {};
    stirring_.clear();
    turn_ = (turn_ + 1) % kTurns;
    for (const auto* places : {&plausible_, &implausible_[turn_]}) {
        for (uint32_t place : *places) {
            const double inside = unexplained.share_of_cells(outlines_[place].body);
            if (inside <= kLeastForeground) continue;
            // Inside a larger blob, a place has the wrong size.
            const double contrast = inside - unexplained.share_of_cells(outlines_[place].surround);
            if (contrast <= kLeastForeground) continue;
            const Site& site = sites_[place];
            const double rested = std::min((time_ - site.last_look) / kRestSeconds, kMostRested);
            patches_[site.patch].worth += contrast * site.worth * std::sqrt(rested);
            ++patches_[site.patch].stirring;
            stirring_.push_back(place);
        }
    }
}

// Leaves an urgency of 0 to those that can wait.
void Scheduler::rank_patches() {
    urgent_patches_.clear();
    for (uint32_t place : stirring_) {
        Patch& patch = patches_[sites_[place].patch];
        const double urgency = kForegroundUrgency * patch.worth / (patch.stirring + kPatchOverhead);
        if (patch.urgency || !(urgency > kLeastUrgency)) continue;
        patch.urgency = urgency;
        urgent_patches_.push_back(sites_[place].patch);
    }
    std::ranges::sort(urgent_patches_, {},
                      [&](size_t patch) { return std::pair(-patches_[patch].urgency, patch); });
    // However much stirs, only the first few patches go before the tracks.
    int rank = 0;
    for (size_t patch : urgent_patches_)
        patches_[patch].urgency = std::min(patches_[patch].urgency, kFirstPatchUrgency / ++rank);
}

void Scheduler::add_stalest(size_t count) {
    auto age = [&](uint32_t place) { return std::pair(sites_[place].last_look, place); };
    for (uint32_t place : least(likely_, count, age)) agenda_.push_back({0, 0, place, false});
}

void Scheduler::record(size_t taken, std::span<bool> looked_at) {
    require(taken <= agenda_.size() && looked_at.size() == track_count_,
            "the looks or the tracks are not those of the plan");
    std::ranges::fill(looked_at, false);
    for (const Candidate& done : std::span(agenda_).first(taken)) {
        if (done.is_track) {
            looked_at[done.index] = true;
        } else {
            sites_[done.index].last_look = time_;
        }
    }
}

}  // namespace camera
