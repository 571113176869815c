#include "skeleton/families.hpp"

#include <algorithm>

namespace iterata::skeleton {
namespace {

constexpr double stride = 0.02; // in units of the scale
constexpr std::size_t most_samples = 200;

} // namespace

/// The number of free directions in which there really are other cycles. At a multiple root,
/// Newton's method comes back.
int Families::dimension_at(const VectorXd& u) {
    constexpr double probe = 2e-3;
    const Shooting& shooting = solver_->shooting;
    const MatrixXd directions = solver_->free_directions(u, 1e-8);
    const VectorXd units = shooting.scale.replicate(shooting.period(), 1);
    const auto extends = [&](const VectorXd& direction, double slack) {
        const VectorXd step =
            probe / direction.cwiseQuotient(units).cwiseAbs().maxCoeff() * direction;
        return std::ranges::any_of(std::array{1.0, -1.0}, [&](double side) {
            const VectorXd guess = u + side * step;
            VectorXd found = guess;
            return solver_->solve(found) && shooting.distance(found, guess, 0) < slack * probe;
        });
    };
    int dimension = 0;
    for (const auto& direction : directions.colwise()) {
        dimension += extends(direction, 0.5) ? 1 : 0;
    }
    // Where families cross, each direction may lead along one, but a mixture leads along none.
    const auto mixture = [&](double frequency) -> VectorXd {
        const Index count = directions.cols();
        return directions * (frequency * VectorXd::LinSpaced(count, 1, static_cast<double>(count)))
                                .array()
                                .sin()
                                .matrix();
    };
    const bool crossing = dimension > 1 && dimension == directions.cols() &&
                          !(extends(mixture(1.2), 0.02) && extends(mixture(2.1), 0.02));
    return dimension - (crossing ? 1 : 0);
}

/// Walks along the family towards a cycle, for as long as that brings it nearer.
bool Families::connected(VectorXd& from, const VectorXd& to) {
    const Shooting& shooting = solver_->shooting;
    auto [distance, shift] = shooting.nearest(from, to);
    for (int steps = 0; distance > stride / 4; ++steps) {
        const double length = std::max(stride, distance / 20);
        const VectorXd guess = solver_->between(from, to, shift, std::min(0.8, length / distance));
        from = guess;
        if (steps == 400 || !solver_->solve(from) ||
            shooting.distance(from, guess, 0) > 2 * length) {
            return false;
        }
        const double before = std::exchange(distance, shooting.distance(from, to, shift));
        if (distance > before - 0.05 * std::min(length, before)) {
            return false;
        }
    }
    return true;
}

std::pair<double, VectorXd> Families::nearest_sample(const Family& family,
                                                     const VectorXd& u) const {
    std::pair<double, const VectorXd*> best{dynamics::infinity, &family.samples.front()};
    for (const VectorXd& sample : family.samples) {
        best = std::min(best, {solver_->shooting.nearest(sample, u).first, &sample});
    }
    return {best.first, *best.second};
}

/// Where whole regions are periodic, the probes fail beside a pole, but the multipliers are
/// still 1.
bool Families::fills_region(const VectorXd& u) {
    Shooting& shooting = solver_->shooting;
    return std::ranges::find(families_, shooting.dimension(), &Family::dimension) !=
               families_.end() &&
           shooting.evaluate(u) &&
           std::ranges::all_of(shooting.multipliers(), [](const Multiplier& multiplier) {
               return std::abs(multiplier.value() - 1.0) < 1e-4;
           });
}

bool Families::ends_at(const VectorXd& u) {
    const Shooting& shooting = solver_->shooting;
    return fills_region(u) || std::ranges::any_of(families_, [&](const Family& family) {
               VectorXd member = nearest_sample(family, u).second;
               if (!connected(member, u)) {
                   return false;
               }
               // Newton's method comes back to a cycle that is only near the family.
               const auto [distance, shift] = shooting.nearest(u, member);
               VectorXd close = solver_->between(u, member, shift, 0.01);
               return distance < 1e-12 ||
                      (solver_->solve(close) &&
                       std::abs(shooting.distance(close, u, 0) / distance - 0.01) < 0.005);
           });
}

bool Families::add(const VectorXd& u) {
    const int dimension = dimension_at(u);
    if (dimension < solver_->shooting.dimension() && fills_region(u)) {
        return true;
    }
    if (dimension == 0) {
        return false;
    }
    const MatrixXd points = table_of(solver_->shooting, u).transpose();
    Family merged{.dimension = dimension, .samples = {}, .extent = Limits(points.rows(), 2)};
    merged.extent << points.rowwise().minCoeff(), points.rowwise().maxCoeff();
    double gap = dynamics::infinity;
    std::erase_if(families_, [&](const Family& family) {
        auto [distance, sample] = nearest_sample(family, u);
        if (!connected(sample, u)) {
            return false;
        }
        gap = std::min(gap, distance);
        merged.dimension = std::max(merged.dimension, family.dimension); // it is less at an edge
        merged.samples.insert(merged.samples.end(), family.samples.begin(), family.samples.end());
        merged.extent.col(0) = merged.extent.col(0).cwiseMin(family.extent.col(0));
        merged.extent.col(1) = merged.extent.col(1).cwiseMax(family.extent.col(1));
        return true;
    });
    if (gap > stride && merged.samples.size() < most_samples) {
        merged.samples.push_back(u);
    }
    families_.push_back(std::move(merged));
    return true;
}

} // namespace iterata::skeleton
