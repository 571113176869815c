#pragma once

#include "skeleton/path.hpp"

#include <deque>

namespace iterata::skeleton {

/// Follows a cycle in one parameter, and then the cycles that are born from it.
class Follower {
  public:
    Follower(const Map& map, std::string parameter, Interval range, const FollowOptions& options,
             VectorXd scale);

    /// Queues a cycle, to be followed as the parameter moves the way of `direction`.
    void begin(const VectorXd& u, double direction);
    Continuation run() &&;

  private:
    /// The beginning of a branch.
    struct Start {
        VectorXd u;
        VectorXd heading;
        MatrixXd pieces;
        Index event = -1; // the one that it is born at, where the path is singular
        bool only_stable = false;
    };
    /// Why a branch ends; empty while it goes on.
    using Reason = std::string;

    void follow_branch(const Start& start);
    std::optional<Node> leave_event(Path& path, const Start& start, Node& origin);
    Reason take_step(Path& path, Node& node, double& length, BranchBuilder& branch);

    Reason find_crossings(Path& path, const Node& from, const Node& to, BranchBuilder& branch);
    Reason pass_vertex(Path& path, const Node& from, const Node& to, BranchBuilder& branch);
    Reason note_smooth(Path& path, const Node& node, EventKind kind, std::complex<double> critical);
    void queue_doubled(Path& path, const Node& node);
    void queue_crossing(Path& path, const Node& node);

    Reason collide(Path& path, Node& node, Collision collision, BranchBuilder& branch);
    void look_beyond(Path& path, const Node& node, double direction, Collision& collision);

    [[nodiscard]] Event event_at(const Path& path, const Node& node, EventKind kind) const;
    /// The place of an event that is known already, or -1.
    [[nodiscard]] Index find_event(const Path& path, const Event& event) const;
    /// Adds the event, or if it is known already marks it as reached from a second side.
    bool add_event(const Path& path, Event event);
    [[nodiscard]] std::string place(double value) const;
    [[nodiscard]] Path path_for(Index period) const;

    const Map* map_;
    std::string parameter_;
    int input_;
    Interval range_;
    const FollowOptions* options_;
    VectorXd scale_;
    std::deque<Start> starts_;
    std::vector<bool> reached_twice_; // for each event
    Continuation result_;
};

} // namespace iterata::skeleton
