// CMA-ES with negative weights, in the usual notation.

#include "optimize/covariance.hpp"
#include "optimize/local_searches.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

namespace iterata::optimize {
namespace {

/// The weights and learning rates that follow from the dimension and the population.
struct Rates {
    Rates(double n, Index population, bool diagonal) : lambda(population), mu(population / 2) {
        const auto count = static_cast<double>(lambda);
        weights = std::log((count + 1) / 2) - Eigen::ArrayXd::LinSpaced(lambda, 1, count).log();
        auto positive = weights.head(mu);
        auto negative = weights.tail(lambda - mu);
        positive /= positive.sum();
        negative /= -negative.sum();
        mu_eff = 1 / positive.squaredNorm();
        const double haste = diagonal ? (n + 2) / 3 : 1; // a diagonal has fewer entries to learn
        c_1 = haste * 2 / ((n + 1.3) * (n + 1.3) + mu_eff);
        c_mu = std::min(1 - c_1,
                        haste * 2 * (mu_eff - 1.75 + 1 / mu_eff) / ((n + 2) * (n + 2) + mu_eff));
        c_c = (4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n);
        c_sigma = (mu_eff + 2) / (n + mu_eff + 5);
        d_sigma = 1 + c_sigma + 2 * std::max(0.0, std::sqrt((mu_eff - 1) / (n + 1)) - 1);
        negative *= std::min({1 + c_1 / c_mu, 1 + 2 / negative.squaredNorm() / (mu_eff + 2),
                              (1 - c_1 - c_mu) / (n * c_mu)});
    }

    Index lambda;
    Index mu;
    VectorXd weights;
    double mu_eff, c_1, c_mu, c_c, c_sigma, d_sigma;
};

/// Reflection in the walls, so that the distribution itself need not know of them.
double fold(double x) { return x >= 0 && x <= 1 ? x : std::abs(x - 2 * std::round(x / 2)); }

class Strategy {
  public:
    Strategy(const VectorXd& mean, double sigma, Index population)
        : n_(static_cast<double>(mean.size())), covariance_(mean.size()),
          rates_(n_, population, covariance_.diagonal()), mean_(mean), sigma_(sigma),
          p_sigma_(VectorXd::Zero(mean.size())), p_c_(p_sigma_) {}

    /// Whether rounding, or a plateau, has left nothing to learn.
    [[nodiscard]] bool degenerate() const {
        const double longest = covariance_.lengths().maxCoeff();
        const double shortest = covariance_.lengths().minCoeff();
        return !(sigma_ * longest > 1e-14 && sigma_ * longest < 1e3 && shortest > 3e-8 * longest);
    }

    MatrixXd sample(Random& random) {
        z_ = random.normal(mean_.size(), rates_.lambda);
        y_ = covariance_.shape(z_);
        return ((sigma_ * y_).colwise() + mean_).unaryExpr(&fold);
    }

    /// `order` ranks the last sample.
    void learn(const std::vector<Index>& order) {
        VectorXd weights(rates_.lambda);
        weights(order) = rates_.weights;
        const VectorXd positive = weights.cwiseMax(0.0);
        const VectorXd step = y_ * positive;
        ++generation_;
        mean_ += sigma_ * step;
        extend_path(p_sigma_, rates_.c_sigma, z_ * positive);
        extend_path(p_c_, rates_.c_c, sigma_lags() ? VectorXd::Zero(step.size()) : step);
        adapt_covariance(weights);
        adapt_sigma();
    }

  private:
    void extend_path(VectorXd& path, double rate, const VectorXd& step) const {
        path = (1 - rate) * path + std::sqrt(rate * (2 - rate) * rates_.mu_eff) * step;
    }

    /// While sigma is far too small, the path would stretch the covariance in its place.
    [[nodiscard]] bool sigma_lags() const {
        const double filled = 1 - std::pow(1 - rates_.c_sigma, 2 * generation_);
        return p_sigma_.squaredNorm() > filled * n_ * (2 + 4 / (n_ + 1));
    }

    void adapt_covariance(VectorXd weights) {
        const double kept = 1 - rates_.c_1 - rates_.c_mu * weights.sum();
        for (Index i = 0; i < weights.size(); ++i) {
            // Scaling the negative terms keeps the matrix positive definite.
            weights(i) *= rates_.c_mu * (weights(i) < 0 ? n_ / z_.col(i).squaredNorm() : 1);
        }
        covariance_.update(kept, y_, weights);
        covariance_.update(1, p_c_, VectorXd::Constant(1, rates_.c_1));
        staleness_ += rates_.c_1 + rates_.c_mu;
        if (staleness_ > 0.5 / n_) {
            covariance_.factorise();
            staleness_ = 0;
        }
    }

    void adapt_sigma() {
        const double expected = std::sqrt(n_) * (1 - 1 / (4 * n_) + 1 / (21 * n_ * n_));
        const double change = rates_.c_sigma / rates_.d_sigma * (p_sigma_.norm() / expected - 1);
        sigma_ *= std::exp(std::min(1.0, change));
    }

    double n_;
    Covariance covariance_;
    Rates rates_;
    VectorXd mean_;
    double sigma_;
    VectorXd p_sigma_;
    VectorXd p_c_;
    MatrixXd z_; // the last sample, before and after shaping
    MatrixXd y_;
    double generation_ = 0;
    double staleness_ = 0; // how much the covariance has changed since it was factorised
};

/// Decides from a run's values when to give it up. It uses only ratios of their differences.
class Watch {
  public:
    explicit Watch(Index patience) : patience_(patience) {}

    /// Takes a generation's least and median values, and the best of the whole search.
    bool ends_run(double least, double median, double record) {
        constexpr std::size_t window = 8;
        recent_.emplace_back(least, median);
        if (recent_.size() > window) {
            recent_.pop_front();
        }
        idle_ = median < lowest_median_ ? 0 : idle_ + 1;
        lowest_median_ = std::min(lowest_median_, median);
        double low = infinity;
        double high = -infinity;
        for (const auto& [lower, upper] : recent_) {
            low = std::min(low, lower);
            high = std::max(high, upper);
        }
        const bool flat = !clearly_below(low, high);
        const bool hopeless = high - low < 0.1 * (low - record);
        return idle_ > patience_ || (recent_.size() == window && (flat || hopeless));
    }

  private:
    std::deque<std::pair<double, double>> recent_;
    Index patience_;
    Index idle_ = 0;
    double lowest_median_ = infinity;
};

Index usual_population(Index dimension) {
    return 4 + static_cast<Index>(3 * std::log(static_cast<double>(dimension)));
}

/// A larger population sees through more ruggedness, but must have the budget to converge.
Index wide_population(const Search& search, Index earlier_runs) {
    const auto n = static_cast<double>(search.dimension());
    const auto usual = static_cast<double>(usual_population(search.dimension()));
    const double wanted = usual * 6 * std::exp2(static_cast<double>(earlier_runs));
    const double affordable = static_cast<double>(search.remaining()) / (40 * std::sqrt(n));
    const double largest = std::min(4096.0, 1e6 / n); // so that a generation is soon made
    return static_cast<Index>(std::max(usual, std::min({wanted, affordable, largest})));
}

} // namespace

Task cma(Search& search, Candidate& brood, Index earlier_runs) {
    // Wide runs find the best funnel. Narrow ones, in between, go down into fine structure.
    const bool wide = earlier_runs % 2 == 0;
    const Index population =
        wide ? wide_population(search, earlier_runs / 2) : usual_population(search.dimension());
    Strategy strategy(brood.x, wide ? 0.12 : 0.004, population);
    Watch watch(60 + 100 * search.dimension() / population);
    while (!strategy.degenerate()) {
        Population offspring{strategy.sample(search.random)};
        co_await search.evaluate(offspring);
        const std::vector<Index> order = ranking(offspring.values);
        brood.keep_better(offspring[order.front()]);
        if (watch.ends_run(offspring.values(order.front()),
                           offspring.values(order[order.size() / 2]), search.result.value)) {
            break;
        }
        strategy.learn(order);
    }
}

} // namespace iterata::optimize
