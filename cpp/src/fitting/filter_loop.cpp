#include "fitting/filter_loop.hpp"

#include "dynamics/loops.hpp"
#include "expr/derivative.hpp"

#include <numbers>

namespace iterata::fitting {
namespace {

using expr::Op;

/// What one value tells, given the variance with which it was predicted.
struct Evidence {
    Expr standardised;
    Expr variance;  // of the value
    Expr pull;      // a variable moves by this times its covariance with the one observed
    Expr precision; // a covariance loses this times the product of two such
    Expr left;      // the share of the observed variable's variance that remains
};

/// `error` is the part of `variance` that belongs to the observation.
Evidence of_measurement(Expr innovation, Expr variance, Expr error) {
    const Expr precision = 1 / variance;
    return {innovation * sqrt(precision), variance, innovation * precision, precision,
            error * precision};
}

/// The Poisson mean is taken to have the gamma distribution whose logarithm has this mean and
/// variance, as in West, Harrison and Migon's dynamic generalised linear models. The count is then
/// negative binomial, which Stirling's formula turns into a deviance and a variance.
Evidence of_count(Expr count, Expr log_mean, Expr variance, Expr error) {
    const auto log1p = [](Expr x) { return call(Op::Log1p, x); };
    const Expr typical = call(Op::Exp, log_mean);
    const Expr shape = 1 / variance + 0.5;
    const Expr mean = typical * variance * shape;
    const Expr excess = count - mean;
    const Expr after = shape + count;
    const Expr deviance =
        2 * (select(equal(count, 0), count, count * log1p(shape / after * excess / mean)) -
             shape * log1p(excess / (mean + shape)));
    const Expr size = sqrt(max(deviance, count.number(0)));
    const Expr growth = after / shape;
    const Expr share = 1 / (variance * count + 1);
    return {select(excess < 0, -size, size),
            (count + 0.5 / std::numbers::pi) * growth * growth * (shape + 1.0 / 6) /
                (after + 1.0 / 6),
            log1p(variance * (count - typical) / (variance * typical + 1)) / variance,
            count * share, (error * count + 1) * share};
}

class FilterStep {
  public:
    FilterStep(const Problem& problem, const FilterRows& rows)
        : problem_(problem), rows_(rows), observed_(problem.data->observed),
          d_(problem.dimension()) {
        loop_.graph = problem.model().graph;
    }

    exec::Loop build() && {
        predict_state();
        const std::vector<expr::Partial> jacobian = scaled_jacobian();
        predict_covariance(jacobian);
        if (problem_.counts()) {
            add_drift(jacobian);
        }
        // Errors of observation are independent, so taking them in turn needs no inverse.
        for (int j = 0; j < std::ssize(observed_); ++j) {
            observe(j);
        }
        store();
        return std::move(loop_);
    }

  private:
    Expr next(int i) { return loop_.graph.at(problem_.model().next[i]); }
    Expr zero() { return loop_.graph.constant(0); }
    Expr& covariance(int i, int j) { return covariance_[packed(i, j)]; }

    Expr bounded(int j) {
        return min(max(state_[observed_[j]], loop_.row(rows_.low + j)), loop_.row(rows_.high + j));
    }

    void predict_state() {
        for (int i = 0; i < d_; ++i) {
            state_.push_back(problem_.scales[i].of(next(i)));
        }
        for (int j = 0; j < std::ssize(observed_); ++j) {
            loop_.each_step(rows_.predicted + j, next(observed_[j]));
        }
    }

    std::vector<expr::Partial> scaled_jacobian() {
        auto entries = expr::jacobian(loop_.graph, problem_.model().next, d_);
        for (expr::Partial& entry : entries) {
            const Expr after = problem_.scales[entry.row].slope(next(entry.row));
            const Expr before = problem_.scales[entry.column].slope(loop_.row(entry.column));
            const Expr slope = times(after, loop_.graph.at(entry.value));
            entry.value = (before.constant() ? slope : slope / before).id;
        }
        return entries;
    }

    /// Half the sum of each variable's second derivatives with the covariance.
    std::vector<Expr> drifts(const std::vector<expr::Partial>& jacobian) {
        std::vector<Expr> sums(d_, zero());
        if (problem_.model().opaque()) {
            for (int i = 0; i < d_; ++i) {
                sums[i] = loop_.row(rows_.drift + i);
            }
            return sums;
        }
        for (const auto& [entry, l, curvature] :
             expr::jacobian(loop_.graph, expr::values_of(jacobian), d_)) {
            const Expr old = loop_.row(rows_.covariance + packed(jacobian[entry].column, l));
            const Expr scaled = loop_.graph.at(curvature) / problem_.scales[l].slope(loop_.row(l));
            Expr& sum = sums[jacobian[entry].row];
            sum = plus(sum, 0.5 * scaled * old);
        }
        return sums;
    }

    /// A small count leaves its population so uncertain that the mean of the next one is not the
    /// map of its mean. Without this term, estimates are out by several standard errors.
    void add_drift(const std::vector<expr::Partial>& jacobian) {
        std::vector<Expr> drift = drifts(jacobian);
        for (int i = 0; i < d_; ++i) {
            if (problem_.scales[i].noise() == Noise::Log) {
                // Across a gap the variance outgrows the expansion.
                drift[i] = min(max(drift[i], drift[i].number(-1)), drift[i].number(1));
            }
            state_[i] = plus(state_[i], drift[i]);
            // The drift is the mean of a square, whose spread this is if the map bends one way.
            for (int j = 0; j <= i; ++j) {
                covariance(i, j) = plus(covariance(i, j), times(2 * drift[i], drift[j]));
            }
        }
    }

    void predict_covariance(const std::vector<expr::Partial>& jacobian) {
        std::vector<Expr> half(static_cast<std::size_t>(d_) * d_, zero());
        for (const auto& [i, k, slope] : jacobian) {
            for (int j = 0; j < d_; ++j) {
                const Expr old = loop_.row(rows_.covariance + packed(k, j));
                half[i * d_ + j] = plus(half[i * d_ + j], times(loop_.graph.at(slope), old));
            }
        }
        covariance_.assign(packed(d_, 0), zero());
        for (const auto& [j, k, slope] : jacobian) {
            for (int i = j; i < d_; ++i) {
                covariance(i, j) =
                    plus(covariance(i, j), times(loop_.graph.at(slope), half[i * d_ + k]));
            }
        }
        for (int j = 0; j < std::ssize(observed_); ++j) {
            Expr& variance = covariance(observed_[j], observed_[j]);
            variance = variance + loop_.row(rows_.process + j);
        }
    }

    void observe(int j) {
        const int seen = observed_[j];
        const Expr value = loop_.row(rows_.value + j);
        const Expr error = loop_.row(rows_.observation + j);
        const Expr present = is_present(value);
        // Rounding can leave less than the process noise, which nothing has been able to explain.
        const Expr variance = max(covariance(seen, seen), loop_.row(rows_.process + j)) + error;
        const auto or_zero = [&](Expr x) { return select(present, x, zero()); };
        if (problem_.counts()) {
            state_[seen] = bounded(j);
        }
        const Evidence evidence =
            problem_.counts()
                ? of_count(value, state_[seen], variance, error)
                : of_measurement(problem_.scales[seen].difference(value, state_[seen]), variance,
                                 error);
        loop_.record.push_back(or_zero(evidence.standardised).id);
        loop_.record.push_back(or_zero(call(Op::Log, evidence.variance)).id);

        for (int a = 0; a < d_; ++a) {
            state_[a] = plus(state_[a], times(covariance(a, seen), or_zero(evidence.pull)));
            const Expr gain = times(covariance(a, seen), or_zero(evidence.precision));
            for (int b = 0; b <= a; ++b) {
                if (a != seen && b != seen) {
                    covariance(a, b) = minus(covariance(a, b), times(gain, covariance(b, seen)));
                }
            }
        }
        // As a product, an exact observation leaves exactly nothing.
        const Expr left = select(present, evidence.left, error.number(1));
        for (int a = 0; a < d_; ++a) {
            covariance(a, seen) = times(covariance(a, seen), left);
        }
    }

    void store() {
        Expr excess = loop_.graph.constant(1);
        for (int j = 0; j < std::ssize(observed_); ++j) {
            const int i = observed_[j];
            state_[i] = bounded(j);
            excess = max(excess, covariance(i, i) / loop_.row(rows_.widest + j));
        }
        for (int i = 0; i < d_; ++i) {
            loop_.each_step(i, problem_.scales[i].inverse(state_[i]));
        }
        for (int entry = 0; entry < std::ssize(covariance_); ++entry) {
            loop_.each_step(rows_.covariance + entry, times(covariance_[entry], 1 / excess));
        }
    }

    const Problem& problem_;
    const FilterRows& rows_;
    const std::vector<int>& observed_;
    int d_;
    exec::Loop loop_;
    std::vector<Expr> state_;
    std::vector<Expr> covariance_;
};

} // namespace

FilterRows::FilterRows(const Problem& problem) {
    dynamics::Rows rows(problem.model());
    covariance = rows.take(packed(problem.dimension(), 0));
    for (int* first : {&value, &process, &observation, &predicted, &low, &high, &widest}) {
        *first = rows.take(std::ssize(problem.data->observed));
    }
    drift = rows.take(problem.dimension());
    count = rows.count();
}

exec::Loop filter_loop(const Problem& problem, const FilterRows& rows) {
    return FilterStep(problem, rows).build();
}

} // namespace iterata::fitting
