// A gross error spoils the fit that should expose it. So values far from all the others are tried
// first, as a set, and only then those that the filter predicts worst, one at a time.

#include "fitting/outliers.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace iterata::fitting {
namespace {

using Cells = std::vector<Cell>;

constexpr Index most_extremes = 10; // distinct values, at each end of a variable's range
constexpr int most_surprises = 20;

/// Minus the log-likelihood of these blunders. One may fall in any cell, and anywhere in the range
/// of its variable, unless it is a known code or repeats another.
double cost_of(const Data& given, const Data& rest, const Cells& outliers) {
    std::set<std::pair<int, double>> seen;
    double cost = static_cast<double>(outliers.size()) * std::log(given.counted.sum());
    for (const auto [row, variable] : outliers) {
        const double value = given.values(row, variable);
        if (!seen.emplace(variable, value).second || is_missing_code(value)) {
            continue;
        }
        const auto column = rest.values.col(variable);
        const double width = std::max(value, column.maxCoeff<Eigen::PropagateNumbers>()) -
                             std::min(value, column.minCoeff<Eigen::PropagateNumbers>());
        // The likelihood has no density for a replicate's first row.
        const bool first = std::ranges::binary_search(given.edges, row);
        // This keeps Gaussian noise of 4.5 deviations. Counts have longer tails than their
        // filter's.
        const double rarity = value >= 0 && value == std::floor(value) ? 8 : 4;
        cost += rarity + (first || width == 0 ? 0 : std::log(width));
    }
    return cost;
}

/// How many of the last values lie beyond a gap that is wider than the range of those that remain
/// once both ends are trimmed.
Index beyond_gap(const std::vector<double>& sorted) {
    const Index size = std::ssize(sorted);
    const Index most = std::min(most_extremes, size / 4);
    for (Index count = most; count > 0; --count) {
        const double last = sorted[size - count - 1];
        if (std::abs(sorted[size - count] - last) > std::abs(last - sorted[most])) {
            return count;
        }
    }
    return 0;
}

/// Those far from the others, and one whole negative number among values that are not negative.
std::set<double> extreme_values(std::vector<double> sorted) {
    std::set<double> found(sorted.end() - beyond_gap(sorted), sorted.end());
    const double least = sorted.front();
    if (sorted.size() > 1 && least < 0 && sorted[1] >= 0 && least == std::floor(least)) {
        found.insert(least);
    }
    std::ranges::reverse(sorted);
    found.insert(sorted.end() - beyond_gap(sorted), sorted.end());
    return found;
}

/// For each extreme value of each variable, the cells that hold it.
std::vector<Cells> extremes(const Data& data) {
    std::vector<Cells> groups;
    for (const int i : data.observed) {
        std::vector<double> sorted(data.values.col(i).begin(), data.values.col(i).end());
        std::erase_if(sorted, [](double x) { return std::isnan(x); });
        std::ranges::sort(sorted);
        sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
        for (const double value : extreme_values(std::move(sorted))) {
            groups.emplace_back();
            for (Index row = 0; row < data.rows(); ++row) {
                if (data.values(row, i) == value) {
                    groups.back().push_back({row, i});
                }
            }
        }
    }
    return groups;
}

/// The values that are predicted worst, and those from which they were predicted.
Cells suspects(const Explanation& explanation, exec::Worker& worker) {
    const Data& data = *explanation.data;
    const Index observed = std::ssize(data.observed);
    Vector sizes = Filter(explanation.problem, worker)
                       .innovations(explanation.solution.filter.x.transpose())
                       .standardised.row(0)
                       .cwiseAbs();
    Cells found;
    for (int rank = 0; rank < 3; ++rank) {
        Index worst = 0;
        if (!(sizes.maxCoeff(&worst) > 2.5 * std::sqrt(explanation.solution.filter.variance))) {
            break;
        }
        sizes(worst) = 0;
        const Index row = worst / observed;
        found.push_back({row, data.observed[worst % observed]});
        for (const int i : data.observed) {
            if (!std::isnan(data.values(row - 1, i))) {
                found.push_back({row - 1, i});
            }
        }
    }
    return found;
}

/// Whether the noise is so small that it is rounding, which is far from Gaussian.
bool is_exact(const Explanation& explanation) {
    return std::isfinite(explanation.solution.least) && explanation.solution.filter.variance < 1e-8;
}

class Screen {
  public:
    Screen(const Data& given, Explanation& best, const FitOptions& options, Stage stage)
        : given_(&given), options_(&options), stage_(stage), best_(&best) {}

    /// An outbreak or a start far from the attractor is extreme too, so each gets a chance to
    /// return.
    void try_extremes() {
        std::vector<Cells> groups = extremes(*given_);
        const auto all_cells = [&] {
            Cells cells;
            for (const Cells& group : groups) {
                cells.insert(cells.end(), group.begin(), group.end());
            }
            return cells;
        };
        if (groups.empty() || !improves(all_cells()) || groups.size() == 1) {
            return;
        }
        for (Cells& group : groups) {
            Cells returned = std::exchange(group, {});
            if (!improves(all_cells())) {
                group = std::move(returned);
            }
        }
    }

    /// Suspects are ranked at the present unknowns, so that most fits need no second search.
    bool try_surprise() {
        constexpr double gain_of_searching = 3;
        double greatest = merit(*given_, *best_) - gain_of_searching;
        Cells chosen;
        share_out(*given_, options_->execution, 1, stage_, [&](exec::Worker& worker) {
            for (const Cell& suspect : suspects(*best_, worker)) {
                Cells outliers = best_->outliers;
                outliers.push_back(suspect);
                if (const double found = merit_as_fitted(outliers, worker); found > greatest) {
                    greatest = found;
                    chosen = std::move(outliers);
                }
            }
        });
        return !chosen.empty() && improves(std::move(chosen));
    }

  private:
    /// Takes these for the outliers if that is likelier.
    bool improves(Cells outliers) {
        if (!given_->without(outliers).shortfall().empty()) {
            return false;
        }
        Explanation trial = explain(*given_, std::move(outliers), *options_, stage_);
        const bool better = merit(*given_, trial) > merit(*given_, *best_);
        if (better) {
            *best_ = std::move(trial);
        }
        return better;
    }

    double merit_as_fitted(const Cells& outliers, exec::Worker& worker) const {
        const Data rest = given_->without(outliers);
        const Problem problem(rest, best_->problem.noise, options_->execution);
        Filter filter(problem, worker);
        const double value = Likelihood(filter).values(best_->solution.filter.x.transpose())(0);
        return log_likelihood(problem, value) - cost_of(*given_, rest, outliers);
    }

    const Data* given_;
    const FitOptions* options_;
    Stage stage_;
    Explanation* best_;
};

} // namespace

double merit(const Data& given, const Explanation& explanation) {
    return log_likelihood(explanation.problem, explanation.solution.least) -
           cost_of(given, *explanation.data, explanation.outliers);
}

void screen_extremes(const Data& given, Explanation& best, const FitOptions& options, Stage stage) {
    if (!is_exact(best)) {
        Screen(given, best, options, stage).try_extremes();
    }
}

void screen_surprises(const Data& given, Explanation& best, const FitOptions& options,
                      Stage stage) {
    Screen screen(given, best, options, stage);
    for (int round = 0; round < most_surprises; ++round) {
        if (is_exact(best) || !screen.try_surprise()) {
            break;
        }
    }
}

bool follows_every_value(const Solution& solution) {
    if (solution.loss != Loss::Shooting) {
        return false;
    }
    const Volley& volley = solution.volley;
    const auto values = static_cast<double>(volley.values());
    // Gaussian noise seldom gets a deviation beyond the first term.
    const double most = (std::sqrt(2 * std::log(values)) + 1) *
                        std::sqrt(volley.squares() / static_cast<double>(volley.freedom()));
    const Table<double>& residuals = solution.paths.residuals;
    return !((residuals.rowwise() * volley.weights.transpose().array()).abs() > most).any();
}

} // namespace iterata::fitting
