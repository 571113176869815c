#include "exec/workers.hpp"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#ifdef __linux__
#include <sched.h>
#endif

namespace iterata::exec {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds progress_interval{50};

struct Stopped : std::exception {};

/// A caller may flush subnormal numbers to zero, as -ffast-math does, or trap on NaN, on which
/// escaped lanes are parked. New threads inherit the setting.
class DefaultArithmetic {
  public:
    DefaultArithmetic() {
        std::fegetenv(&callers_);
        std::fesetenv(FE_DFL_ENV);
    }
    DefaultArithmetic(const DefaultArithmetic&) = delete;
    DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;
    ~DefaultArithmetic() { std::fesetenv(&callers_); }

  private:
    std::fenv_t callers_{};
};

} // namespace

class Team {
  public:
    explicit Team(const std::function<void(double)>& progress) : progress_(&progress) {}

    Index claim() { return next_.fetch_add(1, std::memory_order_relaxed); }

    void report(double share, bool leads) {
        done_.fetch_add(share, std::memory_order_relaxed);
        if (stopping_.load(std::memory_order_relaxed)) {
            throw Stopped();
        }
        if (leads && *progress_ && Clock::now() >= next_progress_) {
            (*progress_)(std::min(1.0, done_.load()));
            next_progress_ = Clock::now() + progress_interval;
        }
    }

    void run(int threads, const std::function<void(Worker&)>& work) {
        std::vector<std::thread> helpers;
        guarded([&] {
            for (int i = 1; i < threads; ++i) {
                helpers.emplace_back([&] { help(work); });
            }
            Worker worker(*this, true);
            work(worker);
            wait_for(helpers.size());
        });
        for (std::thread& helper : helpers) {
            helper.join();
        }
        if (error_) {
            std::rethrow_exception(error_);
        }
    }

  private:
    template <class Work> void guarded(Work work) {
        try {
            work();
        } catch (...) {
            const std::scoped_lock lock(mutex_);
            if (!stopping_.exchange(true)) {
                error_ = std::current_exception();
            }
        }
    }

    void help(const std::function<void(Worker&)>& work) {
        guarded([&] {
            Worker worker(*this, false);
            work(worker);
        });
        const std::scoped_lock lock(mutex_);
        ++finished_;
        changed_.notify_one();
    }

    void wait_for(std::size_t helpers) {
        std::unique_lock lock(mutex_);
        while (!changed_.wait_for(lock, progress_interval, [&] { return finished_ == helpers; })) {
            lock.unlock();
            report(0, true);
            lock.lock();
        }
    }

    const std::function<void(double)>* progress_;
    Clock::time_point next_progress_ = Clock::now() + progress_interval;
    std::atomic<Index> next_{0};
    std::atomic<double> done_{0};
    std::atomic<bool> stopping_{false};
    std::mutex mutex_;
    std::condition_variable changed_;
    std::size_t finished_ = 0;
    std::exception_ptr error_;
};

Index Worker::claim() { return team_->claim(); }

void Worker::report() {
    unreported_ = 0;
    team_->report(std::exchange(share_, 0), leads_);
}

int allowed_threads(const Execution& execution) {
    constexpr int most = 4096;
    if (execution.threads < 0 || execution.threads > most) {
        throw std::invalid_argument("threads must be from 1 to " + std::to_string(most) + ", not " +
                                    std::to_string(execution.threads));
    }
    if (execution.threads > 0) {
        return execution.threads;
    }
#ifdef __linux__
    if (cpu_set_t cpus; sched_getaffinity(0, sizeof cpus, &cpus) == 0) {
        return CPU_COUNT(&cpus);
    }
#endif
    return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

void run_workers(int threads, const std::function<void(double)>& progress,
                 const std::function<void(Worker&)>& work) {
    const DefaultArithmetic arithmetic;
    Team(progress).run(threads, work);
}

} // namespace iterata::exec
