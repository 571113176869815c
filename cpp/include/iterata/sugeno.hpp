#pragma once

#include "iterata/optimize.hpp"

#include <array>
#include <optional>
#include <vector>

namespace iterata {

/// The parameters are in the order that MATLAB gives them.
enum class Shape : std::uint8_t {
    Triangular,        ///< foot, peak, foot
    Trapezoidal,       ///< foot, shoulder, shoulder, foot
    Gaussian,          ///< sigma, centre
    Bell,              ///< half-width, steepness, centre
    Z,                 ///< shoulder, foot
    S,                 ///< foot, shoulder
    Pi,                ///< an S and then a Z
    LinearZ,           ///< shoulder, foot
    LinearS,           ///< foot, shoulder
    TwoSidedGaussian,  ///< the left Gaussian and then the right
    Sigmoid,           ///< slope, centre
    SigmoidDifference, ///< two sigmoids
    SigmoidProduct,    ///< two sigmoids
};

struct FuzzySet {
    Index input = 0;
    Shape shape = Shape::Gaussian;
    std::vector<double> parameters = {};
};

/// "The input is in this set", or is not.
struct Condition {
    Index set = 0;
    bool negated = false;
};

struct FuzzyRule {
    std::vector<Condition> conditions = {}; ///< none: the rule always holds
    bool any = false;                       ///< whether OR joins them, instead of AND
    double weight = 1;
    /// For each output: a constant and then a slope for each input, or a constant alone, or
    /// nothing if the rule says nothing about it.
    std::vector<std::vector<double>> consequents = {};
};

enum class AndMethod : std::uint8_t { Product, Minimum };
enum class OrMethod : std::uint8_t { ProbabilisticSum, Maximum, Sum };

/// An output is the mean of the rules' consequents, weighted by how strongly each rule fires.
struct SugenoSystem {
    Index inputs = 0;
    std::vector<FuzzySet> sets = {};
    std::vector<FuzzyRule> rules = {};
    std::vector<double> fallbacks = {}; ///< each output's value where no rule fires
    AndMethod and_method = AndMethod::Product;
    OrMethod or_method = OrMethod::ProbabilisticSum;
    bool average = true; ///< false: the weighted sum
};

/// Throws std::invalid_argument unless the parameters suit the shape.
void validate(const FuzzySet& set);
/// The degree to which each value belongs to the set.
RealVector membership(const FuzzySet& set, const RealVector& values);
/// A row of outputs for each row of finite inputs. It does not depend on the threads.
Points infer(const SugenoSystem& system, const Eigen::Ref<const Points>& inputs,
             const Execution& execution = {});

/// Infers one row at a time, as `infer` does, for a control loop. Once it is made, it allocates
/// nothing. For one thread at a time.
class SugenoEvaluator {
  public:
    explicit SugenoEvaluator(const SugenoSystem& system);
    SugenoEvaluator(SugenoEvaluator&&) noexcept;
    SugenoEvaluator& operator=(SugenoEvaluator&&) noexcept;
    ~SugenoEvaluator();

    /// The outputs, which hold until the next call.
    [[nodiscard]] std::span<const double> operator()(const VectorIn& inputs);

  private:
    struct Work;
    std::unique_ptr<Work> work_;
};

/// The shapes of a fitted system. `ZS` has a Z lowest, an S highest and Pi shapes between them.
enum class Family : std::uint8_t { Gaussian, Triangular, Trapezoidal, Bell, Z, S, ZS };

enum class Partition : std::uint8_t {
    Auto,      ///< a grid for up to four inputs that vary
    Grid,      ///< a rule for each combination of sets
    Clustered, ///< a rule for each cluster of rows, on up to six of the inputs
};

enum class Tuning : std::uint8_t {
    Premises, ///< search for the sets, and solve for the consequents by ridge regression
    All,      ///< search for both, on the training error
    None,     ///< keep the first sets, and solve for the consequents
};

struct SugenoOptions {
    Family family = Family::Gaussian;
    int order = 1; ///< 0: constant consequents
    Tuning tuning = Tuning::Premises;
    Partition partition = Partition::Auto;
    Index sets = 0;      ///< for each input of a grid; 0: chosen by leave-one-out
    Index rules = 0;     ///< clusters; 0: chosen from the number of rows
    Index max_evals = 0; ///< 0: chosen from the size of the problem
    Method method = Method::BlackHole;
    std::uint64_t seed = 0;
    Execution execution = {};
};

struct SugenoFit {
    /// In the units of the data. The last rule has no conditions and a tiny weight: it makes the
    /// output that of the linear model (order 0: the mean) far from all the other rules.
    SugenoSystem system = {};
    Partition partition = Partition::Grid; ///< in a grid, each input's sets are in ascending order
    /// Each row's prediction by consequents solved without it and its copies. The sets have seen
    /// it. With `Tuning::All` so have the consequents. Zero for a row of no weight.
    Points held_out = {};
    double ridge = 0; ///< on standardised data; 0 with `Tuning::All`
    Index evaluations = 0;
};

/// Weights are repeat counts; none means one each. The result depends on the seed, and not on the
/// threads or the order of the rows. Bad arguments throw std::invalid_argument.
SugenoFit fit_sugeno(const Eigen::Ref<const Points>& inputs,
                     const Eigen::Ref<const Points>& targets, const RealVector& weights = {},
                     const SugenoOptions& options = {});

} // namespace iterata
