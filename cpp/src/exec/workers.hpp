#pragma once

#include "iterata/execution.hpp"

namespace iterata::exec {

class Team;

/// One thread's view of a job.
class Worker {
  public:
    Worker(Team& team, bool leads) : team_(&team), leads_(leads) {}

    /// Accounts for about `nanoseconds` of work. Throws if the job is to stop.
    void tick(double nanoseconds) {
        unreported_ += nanoseconds;
        if (unreported_ > 200'000) {
            report();
        }
    }
    /// Adds to the share of the job that is done.
    void credit(double share) { share_ += share; }
    /// The next index that no worker has had yet, counting from 0.
    Index claim();

  private:
    void report();

    Team* team_;
    bool leads_;
    double unreported_ = 0;
    double share_ = 0;
};

/// The threads that `execution` allows.
int allowed_threads(const Execution& execution);

/// Calls `work` on this thread and `threads - 1` new ones, and rethrows the first exception.
/// No thread outlives the call, so a process may fork between calls.
void run_workers(int threads, const std::function<void(double)>& progress,
                 const std::function<void(Worker&)>& work);

} // namespace iterata::exec
