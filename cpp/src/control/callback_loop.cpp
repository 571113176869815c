#include "control/callback_loop.hpp"

#include "exec/kernel.hpp"
#include "iterata/stepper.hpp"

#include <algorithm>
#include <list>

namespace iterata::control {
namespace {

class CallbackLoop {
  public:
    CallbackLoop(const Map& plant, Map law, std::vector<int> inputs)
        : plant_(plant), law_(std::move(law)), inputs_(std::move(inputs)) {
        give_back(borrow());
    }

    void step(std::span<const double> state, std::span<const double> values,
              std::span<double> out) {
        std::list<Workspace> borrowed = borrow();
        Workspace& work = borrowed.front();
        const int d = plant_.dimension();
        const auto pushes = std::span(work.variables).subspan(state.size());
        const auto run_law = [&] {
            std::ranges::copy(state, work.variables.begin());
            work.law.step(RealVector::Map(work.variables.data(), law_.dimension()));
        };
        std::ranges::copy(values.first(work.pushed.size()), work.pushed.begin());
        std::ranges::copy(values.subspan(work.pushed.size()), work.law.parameters().begin());

        std::ranges::fill(pushes, 0);
        run_law();
        for (std::size_t j = 0; j < pushes.size(); ++j) {
            if (inputs_[j] >= d) {
                work.pushed[inputs_[j] - d] += pushes[j];
            }
        }
        plant_.engine().model().callback.step(state.first(d), work.pushed, out.first(d));
        // A push on a variable may depend on the step that it corrects.
        for (std::size_t j = 0; j < pushes.size(); ++j) {
            pushes[j] = inputs_[j] < d ? out[inputs_[j]] : 0;
        }
        run_law();
        for (std::size_t j = 0; j < pushes.size(); ++j) {
            if (inputs_[j] < d) {
                out[inputs_[j]] += pushes[j];
            }
        }
        std::copy(work.variables.data() + d, pushes.data(), out.begin() + d);
        give_back(std::move(borrowed));
    }

  private:
    struct Workspace {
        Stepper law;
        std::vector<double> variables; // the law's
        std::vector<double> pushed;    // the plant's parameters
    };

    /// Threads that share the map each take a workspace. No lock is held while the plant runs.
    std::list<Workspace> borrow() {
        std::list<Workspace> one;
        const std::scoped_lock lock(mutex_);
        if (idle_.empty()) {
            one.push_back({Stepper(law_), std::vector<double>(law_.dimension()),
                           std::vector<double>(plant_.parameters().size())});
        } else {
            one.splice(one.end(), idle_, idle_.begin());
        }
        return one;
    }

    void give_back(std::list<Workspace> one) {
        const std::scoped_lock lock(mutex_);
        idle_.splice(idle_.begin(), one);
    }

    Map plant_;
    Map law_;
    std::vector<int> inputs_;
    std::mutex mutex_;
    std::list<Workspace> idle_;
};

} // namespace

Callback::Function callback_loop(const Map& plant, const Map& law, std::vector<int> inputs) {
    return [loop = std::make_shared<CallbackLoop>(plant, law, std::move(inputs))](
               auto state, auto values, auto out) { loop->step(state, values, out); };
}

} // namespace iterata::control
