#include "dynamics/checks.hpp"
#include "exec/memory.hpp"
#include "exec/workers.hpp"
#include "sugeno/firing.hpp"

#include <algorithm>

namespace iterata::sugeno {
namespace {

using dynamics::quote;
using dynamics::require_range;

void check(const FuzzyRule& rule, const SugenoSystem& system) {
    for (const Condition& condition : rule.conditions) {
        require_range("a condition's set", condition.set, 0, std::ssize(system.sets) - 1);
    }
    if (!(rule.weight >= 0 && rule.weight <= 1)) {
        throw std::invalid_argument("a rule's weight must be from 0 to 1, not " +
                                    quote(rule.weight));
    }
    const Index outputs = std::ssize(system.fallbacks);
    require_range("a rule's number of consequents", std::ssize(rule.consequents), outputs, outputs);
    for (const std::vector<double>& consequent : rule.consequents) {
        if (consequent.size() > 1) {
            require_range("a linear consequent's number of slopes", std::ssize(consequent) - 1,
                          system.inputs, system.inputs);
        }
    }
}

void check(const SugenoSystem& system, Index columns) {
    require_range("the number of inputs", system.inputs, 1, 1'000'000);
    require_range("the number of rules", std::ssize(system.rules), 1, 1'000'000);
    require_range("the number of columns", columns, system.inputs, system.inputs);
    for (const FuzzySet& set : system.sets) {
        require_range("a set's input", set.input, 0, system.inputs - 1);
        validate(set);
    }
    for (const FuzzyRule& rule : system.rules) {
        check(rule, system);
    }
}

void require_finite(const Block& block, Index first) {
    if ((block * 0).sum() == 0) {
        return;
    }
    Index row = 0;
    Index column = 0;
    block.isFinite().cast<int>().minCoeff(&row, &column);
    throw std::invalid_argument("inputs must be finite, but row " + std::to_string(first + row) +
                                ", column " + std::to_string(column) + " (counting from 0) is " +
                                quote(block(row, column)));
}

} // namespace

/// One output's consequents, as a row for each rule. Summing over the rules first leaves one
/// product for each input, instead of one for each input of each rule.
class Conclusion {
  public:
    Conclusion(const SugenoSystem& system, Index output)
        : fallback_(system.fallbacks[output]), average_(system.average) {
        const Index rules = std::ssize(system.rules);
        Index terms = 1;
        for (const FuzzyRule& rule : system.rules) {
            terms = std::max(terms, std::ssize(rule.consequents[output]));
        }
        coefficients_.setZero(rules, terms);
        speaks_.resize(rules);
        for (Index rule = 0; rule < rules; ++rule) {
            const std::vector<double>& consequent = system.rules[rule].consequents[output];
            speaks_(rule) = consequent.empty() ? 0 : 1;
            std::ranges::copy(consequent, coefficients_.row(rule).begin());
        }
    }

    [[nodiscard]] Index size() const { return coefficients_.size(); }

    Lanes operator()(const Block& strengths, const Block& inputs) const {
        const auto weighted = [&](const double* coefficients) {
            alignas(64) Lanes sum = Lanes::Zero();
            add_columns(strengths.data(), strengths.cols(), coefficients, sum.data());
            return sum;
        };
        const Lanes total = weighted(speaks_.data());
        Lanes value = weighted(coefficients_.data());
        for (Index term = 1; term < coefficients_.cols(); ++term) {
            value += weighted(&coefficients_(0, term)) * inputs.col(term - 1);
        }
        if (average_) {
            value /= total;
        }
        // A subnormal total has too few digits to divide by.
        constexpr double least = std::numeric_limits<double>::min();
        if (total.minCoeff() < least) {
            value = (total < least).select(fallback_, value);
        }
        return value;
    }

  private:
    double fallback_;
    bool average_;
    Eigen::MatrixXd coefficients_;
    Eigen::VectorXd speaks_;
};

} // namespace iterata::sugeno

struct iterata::SugenoEvaluator::Work {
    explicit Work(SugenoSystem valid)
        : system(std::move(valid)), firing(system), block(system.inputs),
          outputs(system.fallbacks) {
        for (Index output = 0; output < std::ssize(outputs); ++output) {
            conclusions.emplace_back(system, output);
        }
    }

    SugenoSystem system;
    sugeno::Firing firing;
    sugeno::Block block;
    std::vector<sugeno::Conclusion> conclusions;
    std::vector<double> outputs;
};

iterata::SugenoEvaluator::SugenoEvaluator(const SugenoSystem& system) {
    sugeno::check(system, system.inputs);
    work_ = std::make_unique<Work>(system);
}
iterata::SugenoEvaluator::SugenoEvaluator(SugenoEvaluator&&) noexcept = default;
iterata::SugenoEvaluator& iterata::SugenoEvaluator::operator=(SugenoEvaluator&&) noexcept = default;
iterata::SugenoEvaluator::~SugenoEvaluator() = default;

std::span<const double> iterata::SugenoEvaluator::operator()(const VectorIn& inputs) {
    sugeno::Block& block = work_->block;
    dynamics::require_range("the number of inputs", inputs.size(), block.cols(), block.cols());
    block.row(0) = inputs.transpose();
    sugeno::require_finite(block, 0);
    const sugeno::Block& strengths = work_->firing(block.data(), sugeno::block_rows);
    std::ranges::transform(work_->conclusions, work_->outputs.begin(),
                           [&](const auto& conclusion) { return conclusion(strengths, block)(0); });
    return work_->outputs;
}

iterata::Points iterata::infer(const SugenoSystem& system, const Eigen::Ref<const Points>& inputs,
                               const Execution& execution) {
    using namespace sugeno;
    check(system, inputs.cols());
    const Index rows = inputs.rows();
    const Index outputs = std::ssize(system.fallbacks);
    exec::require_memory(8.0 * rows * outputs, "the outputs", "give fewer rows at a time");
    std::vector<Conclusion> conclusions;
    double row_cost = 2.0 * std::ssize(system.sets); // about, in nanoseconds
    for (Index output = 0; output < outputs; ++output) {
        row_cost += 0.1 * conclusions.emplace_back(system, output).size();
    }
    Points result(rows, outputs);
    constexpr Index piece = 16 * block_rows;
    const double threads =
        std::clamp<double>(row_cost * rows / 3e5, 1, exec::allowed_threads(execution));

    exec::run_workers(static_cast<int>(threads), execution.progress, [&](exec::Worker& worker) {
        Firing firing(system);
        Block block(system.inputs);
        for (Index start = 0; (start = piece * worker.claim()) < rows;) {
            for (Index first = start; first < std::min(start + piece, rows); first += block_rows) {
                const Index count = std::min(block_rows, rows - first);
                block.topRows(count) = inputs.middleRows(first, count);
                require_finite(block, first);
                const Block& strengths = firing(block.data(), block_rows);
                for (Index output = 0; output < outputs; ++output) {
                    result.col(output).segment(first, count) =
                        conclusions[output](strengths, block).head(count);
                }
                worker.credit(static_cast<double>(count) / static_cast<double>(rows));
                worker.tick(row_cost * block_rows);
            }
        }
    });
    return result;
}
