#include "optimize/search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace iterata::optimize {

void Population::set(Index i, const Candidate& candidate) {
    points.col(i) = candidate.x;
    values(i) = candidate.value;
}

Index Population::best() const {
    return std::min_element(values.begin(), values.end()) - values.begin();
}

Index Population::worst() const {
    return std::max_element(values.begin(), values.end()) - values.begin();
}

std::vector<Index> ranking(const VectorXd& values) {
    std::vector<Index> order(values.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](Index i) { return std::pair(values(i), i); });
    return order;
}

bool clearly_below(double value, double other) { return value + 2e-15 * std::abs(value) < other; }

Population Search::first_population(Index size) {
    Population population{random.uniform(dimension(), size)};
    if (start.size() != 0) {
        population.points.col(0) = start;
    }
    return population;
}

Search::Pause Search::evaluate(Population& population) {
    population.values.resize(population.size());
    request = {population.points.data(), population.size(), population.values.data()};
    return {{}, &request};
}

Search::Pause Search::evaluate(Candidate& candidate) {
    request = {candidate.x.data(), 1, &candidate.value};
    return {{}, &request};
}

Search::Pause Search::evaluate(Candidate& candidate, VectorXd& gradient) {
    gradient.resize(dimension());
    request = {candidate.x.data(), 1, &candidate.value, gradient.data()};
    return {{}, &request};
}

Task probe_axes(Search& search, const VectorXd& x, const VectorXd& moved, VectorXd& values) {
    constexpr Index most_at_once = 256; // or memory would grow as the square of the dimension
    values.resize(x.size());
    for (Index first = 0; first < x.size(); first += most_at_once) {
        const Index count = std::min(most_at_once, x.size() - first);
        Population probes{x.replicate(1, count)};
        probes.points.middleRows(first, count).diagonal() = moved.segment(first, count);
        co_await search.evaluate(probes);
        values.segment(first, count) = probes.values;
    }
}

} // namespace iterata::optimize
