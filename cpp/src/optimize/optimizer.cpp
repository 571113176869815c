// Ask and tell. The budget, the bounds and the best point are kept here, for every algorithm.

#include "dynamics/checks.hpp"
#include "exec/memory.hpp"
#include "optimize/box.hpp"
#include "optimize/methods.hpp"

#include <algorithm>
#include <cmath>

namespace iterata {
namespace {

using namespace optimize;
using dynamics::quote;
using dynamics::require_range;

void check(const MinimizeOptions& options, Index variables) {
    constexpr Index most = 100'000;
    const ColonyOptions& colony = options.colony;
    require_range("max_evals", options.max_evals, 0, dynamics::max_steps);
    require_range("stars", options.stars, 2, most);
    require_range("queens", colony.queens, 1, 100);
    require_range("drones", colony.drones, 2, 1000);
    require_range("spermatheca", colony.spermatheca, 1, 1000);
    require_range("broods", colony.broods, 0, 1000);
    for (const double weight : colony.weights) {
        if (!std::isfinite(weight) || weight < 0) {
            throw std::invalid_argument("weights must be finite and at least 0, not " +
                                        quote(weight));
        }
    }
    if (std::isnan(options.target)) {
        throw std::invalid_argument("target must be a number, not nan");
    }
    const Index points = std::max(options.stars, colony.queens + colony.drones + colony.broods);
    exec::require_memory(32.0 * static_cast<double>(points * variables), "the population",
                         "use a smaller one");
}

Index budget_of(const MinimizeOptions& options, const Box& box) {
    if (box.widths().size() == 0) {
        return 1; // the box is one point
    }
    return options.max_evals > 0 ? options.max_evals : 2000 * box.variables();
}

Task launch(Search& search, const MinimizeOptions& options) {
    switch (options.method) {
    case Method::Hbmo: return hbmo(search, options.colony, false);
    case Method::Ehbmo: return hbmo(search, options.colony, true);
    case Method::BlackHole: return black_hole(search, options.stars);
    case Method::TextbookHbmo: return textbook_hbmo(search, options.colony, false);
    case Method::TextbookEhbmo: return textbook_hbmo(search, options.colony, true);
    case Method::TextbookBlackHole: return textbook_black_hole(search, options.stars);
    }
    throw std::invalid_argument("method must be a value of Method, not " +
                                std::to_string(static_cast<int>(options.method)));
}

} // namespace

class Optimizer::Run {
  public:
    Run(const Bounds& bounds, MinimizeOptions chosen, bool gradients)
        : options(std::move(chosen)), box(bounds), search{.random = Random(options.seed),
                                                          .widths = box.widths(),
                                                          .start = box.start_in_cube(options.start),
                                                          .budget = budget_of(options, box),
                                                          .has_gradient = gradients},
          task(launch(search, options)) {
        task.start();
        take_request();
        if (options.start.size() != 0) {
            asked.row(0) = options.start; // exactly, not as rounded on the way through the cube
        }
        search.result.x = asked.row(0);
    }

    void tell(const RealVector& values, const RealVector& gradient) {
        record(values, gradient);
        search.result.stop = reason_to_stop();
        if (search.result.stop == Stop::Running) {
            search.request.asker.resume();
            take_request();
        } else {
            asked.resize(0, box.variables());
            search.request = {};
        }
    }

    MinimizeOptions options;
    Box box;
    Search search;
    Task task;
    Points asked;

  private:
    /// The last batch is cut short to fit the budget.
    void take_request() {
        task.rethrow_if_failed();
        asked.resize(std::min(search.request.count, search.remaining()), box.variables());
        box.place(search.request.points, asked);
    }

    void record(const RealVector& values, const RealVector& gradient) {
        Minimum& result = search.result;
        const Index improvements = std::ssize(result.history);
        for (Index i = 0; i < values.size(); ++i) {
            const double value = std::isfinite(values(i)) ? values(i) : infinity;
            search.request.values[i] = value;
            ++result.evaluations;
            if (value < result.value) {
                result.x = asked.row(i);
                result.value = value;
                result.history.push_back({result.evaluations, value});
            }
        }
        if (search.request.gradient != nullptr) {
            std::ranges::copy(box.gradient_in_cube(gradient), search.request.gradient);
            ++result.gradients;
        }
        if (search.at_work != nullptr) {
            search.at_work->evaluations += values.size();
            search.at_work->improvements += std::ssize(result.history) - improvements;
        }
        ++result.batches;
    }

    [[nodiscard]] Stop reason_to_stop() const {
        if (options.callback && options.callback(search.result)) {
            return Stop::Callback;
        }
        if (std::isfinite(search.result.value) && search.result.value <= options.target) {
            return Stop::Target;
        }
        return search.remaining() <= 0 ? Stop::Budget : Stop::Running;
    }
};

Optimizer::Optimizer(const Bounds& bounds, const MinimizeOptions& options, bool gradients) {
    check(options, bounds.lower.size());
    run_ = std::make_unique<Run>(bounds, options, gradients);
}

Optimizer::Optimizer(Optimizer&&) noexcept = default;
Optimizer& Optimizer::operator=(Optimizer&&) noexcept = default;
Optimizer::~Optimizer() = default;

const Points& Optimizer::ask() const { return run_->asked; }
bool Optimizer::wants_gradient() const { return run_->search.request.gradient != nullptr; }
Index Optimizer::max_evals() const { return run_->search.budget; }
const Minimum& Optimizer::result() const { return run_->search.result; }

void Optimizer::tell(const RealVector& values, const RealVector& gradient) {
    if (done()) {
        throw std::invalid_argument("the run is done, so there is nothing to tell");
    }
    if (values.size() != ask().rows()) {
        throw std::invalid_argument("tell got " + std::to_string(values.size()) +
                                    " values; it needs " + std::to_string(ask().rows()) +
                                    ", one for each point of ask");
    }
    if (wants_gradient()) {
        Objective::require_gradient_length(gradient.size(), ask().cols());
    }
    run_->tell(values, gradient);
}

} // namespace iterata
