#pragma once

#include "iterata/execution.hpp"
#include "iterata/map.hpp"

#include <array>
#include <limits>
#include <optional>
#include <vector>

namespace iterata {

/// A finite box, edges included. A variable whose bounds are equal is held there.
struct Bounds {
    RealVector lower;
    RealVector upper;
    std::vector<std::string> names = {}; ///< optional, for messages
};

/// What to minimise. A value that is not finite ranks last. Exceptions reach the caller.
struct Objective {
    using Batch = std::function<void(const Eigen::Ref<const Points>& points, VectorOut values)>;
    using Gradient = std::function<double(const VectorIn& x, VectorOut gradient)>;

    /// Writes a value for each point.
    Batch values;
    /// Optional: returns the value and writes the gradient, which arrives with the right size. A
    /// call counts as one evaluation. Without it, L-BFGS takes finite differences.
    Gradient gradient = {};
    /// Whether several threads may call `values` at once, each on part of a batch.
    bool concurrent = false;
    /// Optional: is told the budget before the first evaluation.
    std::function<void(Index evaluations)> expect = {};

    /// From `value(x)`, and perhaps `with_gradient(x, gradient)`, on Eigen's usual vectors.
    template <class Value, class WithGradient = std::nullptr_t>
    static Objective pointwise(Value value, WithGradient with_gradient = {},
                               bool from_threads = false);
    /// From equation text: any helpers, and then an expression. It runs in lanes, on the backend
    /// of `execution`, and has an exact gradient unless it is very large.
    static Objective parse(std::string_view text, const std::vector<std::string>& variables,
                           const Values& parameters = {}, const Execution& execution = {});
    /// The same, from an expression in a map's names, as a function of the map's state.
    static Objective of(const Map& map, std::string_view expression,
                        const Execution& execution = {});
    /// The names in equation text that need bounds or a value, sorted, with x2 before x10.
    static std::vector<std::string> unknowns(std::string_view text);
    /// Throws std::invalid_argument unless they are equal.
    static void require_gradient_length(Index length, Index variables);
};

// Compiled by the caller, so that these vectors are allocated as the caller's code expects.
template <class Value, class WithGradient>
Objective Objective::pointwise(Value value, WithGradient with_gradient, bool from_threads) {
    Objective objective{.values = {}, .concurrent = from_threads};
    objective.values = [f = std::move(value)](const Eigen::Ref<const Points>& points,
                                              VectorOut out) mutable {
        Eigen::VectorXd x;
        for (Index i = 0; i < points.rows(); ++i) {
            x = points.row(i);
            out(i) = f(std::as_const(x));
        }
    };
    if constexpr (!std::is_null_pointer_v<WithGradient>) {
        objective.gradient = [f = std::move(with_gradient)](const VectorIn& point,
                                                            VectorOut out) mutable {
            const Eigen::VectorXd x = point;
            Eigen::VectorXd slopes = out;
            const double result = f(x, slopes);
            require_gradient_length(slopes.size(), out.size());
            out = slopes;
            return result;
        };
    }
    return objective;
}

enum class Method : std::uint8_t {
    Hbmo,              ///< honey-bee mating, with real local searches as its workers
    Ehbmo,             ///< the same, with drones ranked by the extended fitness
    BlackHole,         ///< stars may overshoot, and the horizon is relative to the box
    TextbookHbmo,      ///< Abbass 2001
    TextbookEhbmo,     ///< the same, with drones ranked by the extended fitness
    TextbookBlackHole, ///< Hatamlou 2013
};

/// What a worker bee does to a brood.
enum class LocalSearch : std::uint8_t { Cma, Lbfgs, Coordinate, RandomWalk, RandomFlip };

struct ColonyOptions {
    Index queens = 3;
    Index drones = 30;
    Index spermatheca = 8; ///< the most drones that a queen stores in a flight
    Index broods = 20;     ///< in a generation; 0: no mating, so workers start from drones
    /// Unset: Lbfgs, Coordinate and Cma; for the textbook forms, RandomWalk and RandomFlip.
    std::optional<std::vector<LocalSearch>> workers = {};
    /// Of the four terms of the extended fitness.
    std::array<double, 4> weights = {0.25, 0.25, 0.25, 0.25};
};

enum class Stop : std::uint8_t { Running, Budget, Target, Callback };

/// The best value fell to `value` at this evaluation, counting from 1.
struct Improvement {
    Index evaluation = 0;
    double value = 0;
};

struct WorkerRecord {
    LocalSearch worker = LocalSearch::Cma;
    Index runs = 0;
    Index evaluations = 0;
    Index improvements = 0; ///< evaluations that lowered the best value
};

struct Minimum {
    RealVector x; ///< the best point; the first one tried, if no value was finite
    double value = std::numeric_limits<double>::infinity(); ///< never NaN
    Index evaluations = 0;
    Index gradients = 0; ///< how many of the evaluations came with a gradient
    Index batches = 0;
    Stop stop = Stop::Running;
    std::vector<Improvement> history = {};
    std::vector<WorkerRecord> workers = {};
};

struct MinimizeOptions {
    Method method = Method::Hbmo;
    Index max_evals = 0; ///< never exceeded; 0: 2,000 for each variable
    std::uint64_t seed = 0;
    RealVector start = {}; ///< a guess, which is evaluated first; empty: none
    double target = -std::numeric_limits<double>::infinity(); ///< stop at or below this value
    Index stars = 30;                                         ///< of the black-hole methods
    ColonyOptions colony = {};                                ///< of the honey-bee methods
    /// Called on the calling thread after each batch. Returning true stops the run.
    std::function<bool(const Minimum&)> callback = {};
    Execution execution = {};
};

/// Searches the box for the least value. The same seed gives the same result, whatever the
/// threads. Bad arguments throw std::invalid_argument.
Minimum minimize(const Objective& objective, const Bounds& bounds,
                 const MinimizeOptions& options = {});

/// The same search, for a caller who evaluates the points. For one thread at a time.
class Optimizer {
  public:
    /// With `gradients`, the caller undertakes to give one whenever `wants_gradient`.
    explicit Optimizer(const Bounds& bounds, const MinimizeOptions& options = {},
                       bool gradients = false);
    Optimizer(Optimizer&&) noexcept;
    Optimizer& operator=(Optimizer&&) noexcept;
    ~Optimizer();

    /// The points to evaluate, which stay the same until `tell`. None once the run is done.
    [[nodiscard]] const Points& ask() const;
    /// If so, `ask` has one point.
    [[nodiscard]] bool wants_gradient() const;
    void tell(const RealVector& values, const RealVector& gradient = {});

    [[nodiscard]] bool done() const { return result().stop != Stop::Running; }
    [[nodiscard]] Index max_evals() const;
    [[nodiscard]] const Minimum& result() const;

  private:
    class Run;
    std::unique_ptr<Run> run_;
};

} // namespace iterata
