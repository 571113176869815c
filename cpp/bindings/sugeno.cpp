#include "bindings.hpp"

#include "iterata/sugeno.hpp"

namespace iterata::bindings {
namespace {

using Rows = Eigen::Ref<const Points>;

// Sets and rules cross as tuples, and enumerations as their numbers.
using SetFields = std::tuple<Index, int, std::vector<double>>;
using RuleFields =
    std::tuple<std::vector<std::pair<Index, bool>>, bool, double, std::vector<std::vector<double>>>;

FuzzySet to_set(const SetFields& fields) {
    const auto& [input, shape, parameters] = fields;
    return {input, static_cast<Shape>(shape), parameters};
}

SugenoSystem to_system(Index inputs, const std::vector<SetFields>& sets,
                       const std::vector<RuleFields>& rules, const std::vector<double>& fallbacks,
                       int and_method, int or_method, bool average) {
    SugenoSystem system{.inputs = inputs,
                        .fallbacks = fallbacks,
                        .and_method = static_cast<AndMethod>(and_method),
                        .or_method = static_cast<OrMethod>(or_method),
                        .average = average};
    for (const SetFields& set : sets) {
        system.sets.push_back(to_set(set));
    }
    for (const auto& [conditions, any, weight, consequents] : rules) {
        system.rules.push_back({{}, any, weight, consequents});
        for (const auto& [set, negated] : conditions) {
            system.rules.back().conditions.push_back({set, negated});
        }
    }
    return system;
}

py::dict to_dict(SugenoFit& fit) {
    std::vector<SetFields> sets;
    sets.reserve(fit.system.sets.size());
    for (const FuzzySet& set : fit.system.sets) {
        sets.emplace_back(set.input, static_cast<int>(set.shape), set.parameters);
    }
    py::list rules;
    for (const FuzzyRule& rule : fit.system.rules) {
        py::list conditions;
        for (const Condition& condition : rule.conditions) {
            conditions.append(condition.set);
        }
        rules.append(py::make_tuple(conditions, rule.weight, rule.consequents));
    }
    return py::dict("sets"_a = sets, "rules"_a = rules,
                    "partition"_a = static_cast<int>(fit.partition),
                    "held_out"_a = give(fit.held_out), "ridge"_a = fit.ridge,
                    "evaluations"_a = fit.evaluations);
}

} // namespace

void bind_sugeno(py::module_& module) {
    module.def("membership", [](const SetFields& set, const Eigen::VectorXd& values) {
        return membership(to_set(set), values);
    });
    py::class_<SugenoSystem>(module, "SugenoSystem")
        .def(py::init(&to_system))
        .def("infer", [](const SugenoSystem& system, const Rows& rows, const Execution& execution) {
            return unlocked([&] { return infer(system, rows, execution); });
        });
    module.def("fit_sugeno", [](const Rows& inputs, const Rows& targets,
                                const Eigen::VectorXd& weights, int family, int order, int tuning,
                                int partition, Index sets, Index rules, Index max_evals,
                                Method method, std::uint64_t seed, const Execution& execution) {
        const SugenoOptions options{static_cast<Family>(family),
                                    order,
                                    static_cast<Tuning>(tuning),
                                    static_cast<Partition>(partition),
                                    sets,
                                    rules,
                                    max_evals,
                                    method,
                                    seed,
                                    execution};
        SugenoFit fit = unlocked([&] { return fit_sugeno(inputs, targets, weights, options); });
        return to_dict(fit);
    });
}

} // namespace iterata::bindings
