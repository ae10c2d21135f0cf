#pragma once

#include <array>

#include "foreground.h"
#include "network_detector.h"

namespace camera {

// One position and height of a person. The places of a patch share most of their work, and are
// searched together.
struct Place {
    Box body, surround;
    Look look;
    double patch;
};

struct PlaceWeight {
    double fit;      // from 0 to 1: how well the height suits the position
    double promise;  // how much else speaks for a look there; about 1
};

struct TrackLook {
    Look look;
    double urgency;  // fresh foreground in the shape of a person is worth about 1
};

// Ranks the looks that the network might take, so that its budget goes where it matters.
class Scheduler {
  public:
    explicit Scheduler(std::span<const Place> places);

    void weigh(std::span<const PlaceWeight> weights);
    // The most urgent first. `sweep` places without foreground come last, for people who have not
    // moved since the start.
    const std::vector<Look>& plan(double time, std::span<const TrackLook> tracks,
                                  const Foreground& unexplained, size_t sweep);
    // Notes that the first looks of the plan were taken, and marks the tracks that they were for.
    void record(size_t taken, std::span<bool> looked_at);

    size_t track_count() const { return track_count_; }

  private:
    static constexpr size_t kTurns =
        7;  // an implausible place is considered once in so many frames

    struct Site {
        Look look;
        size_t patch;
        double worth, last_look;
    };
    struct Outline {
        Rect body, surround;
    };
    struct Patch {
        double worth, urgency;
        int stirring;
    };
    struct Candidate {
        double urgency;
        size_t arrival, index;
        bool is_track;
    };

    void find_stirring(const Foreground& unexplained);
    void rank_patches();
    void add_stalest(size_t count);

    std::vector<Site> sites_;
    std::vector<Outline> outlines_;  // apart from the sites, since every frame reads most of them
    std::vector<Patch> patches_;
    std::array<std::vector<uint32_t>, kTurns> implausible_;
    std::vector<uint32_t> plausible_, likely_, stirring_;
    std::vector<size_t> urgent_patches_;
    std::vector<Candidate> agenda_;
    std::vector<Look> looks_;
    size_t turn_ = 0, track_count_ = 0;
    double time_ = 0;
};

}  // namespace camera
