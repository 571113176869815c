#include "sugeno/firing.hpp"

#include "exec/simd.hpp"

#include <set>

namespace iterata::sugeno {
namespace {

exec::Fold fold_of(const SugenoSystem& system, const FuzzyRule& rule) {
    using exec::Fold;
    if (!rule.any) {
        return system.and_method == AndMethod::Product ? Fold::Product : Fold::Minimum;
    }
    if (system.or_method == OrMethod::ProbabilisticSum) {
        return Fold::ProbabilisticSum;
    }
    return system.or_method == OrMethod::Maximum ? Fold::Maximum : Fold::Sum;
}

} // namespace

Firing::Firing(const SugenoSystem& system)
    : system_(&system), degrees_(2 * std::ssize(system.sets)),
      strengths_(std::ssize(system.rules)) {
    std::set<Index> negated;
    for (const FuzzyRule& rule : system.rules) {
        for (const auto& [set, is_negated] : rule.conditions) {
            conditions_.push_back(&degrees_(0, is_negated ? std::ssize(system.sets) + set : set));
            if (is_negated) {
                negated.insert(set);
            }
        }
    }
    negated_.assign(negated.begin(), negated.end());
}

const Block& Firing::operator()(const double* inputs, Index stride) {
    const Index sets = std::ssize(system_->sets);
    for (Index i = 0; i < sets; ++i) {
        const FuzzySet& set = system_->sets[i];
        write_degrees(set, inputs + set.input * stride, &degrees_(0, i));
    }
    for (const Index set : negated_) {
        degrees_.col(sets + set) = 1 - degrees_.col(set);
    }
    const auto fold = exec::simd().columns.fold;
    const double* const* conditions = conditions_.data();
    for (Index i = 0; i < strengths_.cols(); ++i) {
        const FuzzyRule& rule = system_->rules[i];
        const Index count = std::ssize(rule.conditions);
        if (count == 0) {
            strengths_.col(i) = rule.weight;
        } else {
            fold(fold_of(*system_, rule), conditions, count, rule.weight, &strengths_(0, i));
        }
        conditions += count;
    }
    return strengths_;
}

void add_columns(const double* columns, Index count, const double* coefficients, double* sum) {
    exec::simd().columns.add(columns, block_rows, count, coefficients, sum, block_rows);
}

} // namespace iterata::sugeno
