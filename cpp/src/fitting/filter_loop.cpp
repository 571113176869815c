#include "fitting/filter_loop.hpp"

#include "dynamics/loops.hpp"
#include "expr/derivative.hpp"

namespace iterata::fitting {
namespace {

using expr::Op;

class FilterStep {
  public:
    FilterStep(const Problem& problem, const FilterRows& rows)
        : problem_(problem), rows_(rows), observed_(problem.data->observed),
          d_(problem.dimension()) {
        loop_.graph = problem.model().graph;
    }

    exec::Loop build() && {
        predict_state();
        predict_covariance();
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

    void predict_covariance() {
        const std::vector<expr::Partial> jacobian = scaled_jacobian();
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
        const Expr precision = select(present, 1 / variance, zero());
        const Expr innovation =
            select(present, problem_.scales[seen].difference(value, state_[seen]), zero());
        loop_.record.push_back((innovation * sqrt(precision)).id);
        loop_.record.push_back(select(present, call(Op::Log, variance), zero()).id);

        for (int a = 0; a < d_; ++a) {
            const Expr gain = times(covariance(a, seen), precision);
            state_[a] = plus(state_[a], times(gain, innovation));
            for (int b = 0; b <= a; ++b) {
                if (a != seen && b != seen) {
                    covariance(a, b) = minus(covariance(a, b), times(gain, covariance(b, seen)));
                }
            }
        }
        // As a product, an exact observation leaves exactly nothing.
        const Expr left = select(present, error * precision, error.number(1));
        for (int a = 0; a < d_; ++a) {
            covariance(a, seen) = times(covariance(a, seen), left);
        }
    }

    void store() {
        Expr excess = loop_.graph.constant(1);
        for (int j = 0; j < std::ssize(observed_); ++j) {
            const int i = observed_[j];
            state_[i] = min(max(state_[i], loop_.row(rows_.low + j)), loop_.row(rows_.high + j));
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
    count = rows.count();
}

exec::Loop filter_loop(const Problem& problem, const FilterRows& rows) {
    return FilterStep(problem, rows).build();
}

} // namespace iterata::fitting
