#include "check.hpp"

#include <iterata/iterata.hpp>

namespace iterata::tests {
namespace {

const Test blending("x on the right and -x on the left, blended by ramps, is x^2", [] {
    SugenoSystem system{.inputs = 1, .sets = {{0, Shape::LinearS, {-1, 1}}}, .fallbacks = {0}};
    system.rules = {{.conditions = {{0, false}}, .consequents = {{0, 1}}},
                    {.conditions = {{0, true}}, .consequents = {{0, -1}}}};
    const Points x = Eigen::VectorXd::LinSpaced(200'001, -1, 1);
    check((infer(system, x, {.threads = 2}) - x.cwiseAbs2()).cwiseAbs().maxCoeff() < 1e-15);
    system.rules[0].conditions[0].set = 1;
    check(throws<std::invalid_argument>("at most 0, not 1", [&] { infer(system, x); }));
});

const Test fitting("a Sugeno system learns a product, with either tuning and partition", [] {
    const Points x = Points::Random(150, 6);
    const Points y = x.col(1).cwiseProduct(x.col(2));
    for (const Index columns : {3, 6}) {
        for (const Tuning tuning : {Tuning::Premises, Tuning::All}) {
            const SugenoOptions options{
                .tuning = tuning, .max_evals = 100, .execution = {.threads = 2}};
            const SugenoFit fit = fit_sugeno(x.leftCols(columns), y, {}, options);
            const double error = (infer(fit.system, x.leftCols(columns)) - y).norm() / y.norm();
            check(error < (tuning == Tuning::All ? 1.001 : 0.05));
        }
    }
});

} // namespace
} // namespace iterata::tests
