#include "dynamics/tangent_loops.hpp"

#include "dynamics/checks.hpp"
#include "expr/derivative.hpp"

#include <numbers>

namespace iterata::dynamics {
namespace {

using expr::minus;
using expr::plus;
using expr::times;
using Small = std::array<std::array<Expr, 3>, 3>;

/// The Jacobian of a map of up to three variables, padded with the identity.
Small small_jacobian(Loop& loop, const expr::Model& model) {
    Small matrix;
    for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) {
            matrix[i][j] = loop.graph.constant(i == j && i >= model.dimension() ? 1 : 0);
        }
    }
    for (const auto& [row, column, value] :
         expr::jacobian(loop.graph, model.next, model.dimension())) {
        matrix[row][column] = loop.graph.at(value);
    }
    return matrix;
}

/// The matrix that maps the cross product of two vectors to that of their images.
Small cofactors(const Small& m) {
    Small result;
    for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) {
            const int i1 = (i + 1) % 3;
            const int i2 = (i + 2) % 3;
            const int j1 = (j + 1) % 3;
            const int j2 = (j + 2) % 3;
            result[i][j] = minus(times(m[i1][j1], m[i2][j2]), times(m[i1][j2], m[i2][j1]));
        }
    }
    return result;
}

void step_small_volumes(Loop& loop, const expr::Model& model, const TangentRows& rows) {
    const Small jacobian = small_jacobian(loop, model);
    const Small areas = cofactors(jacobian);
    Small determinant{};
    determinant[0][0] = loop.graph.constant(0);
    for (int j = 0; j < 3; ++j) {
        determinant[0][0] = plus(determinant[0][0], times(jacobian[0][j], areas[0][j]));
    }
    for (int k = 0; k < rows.count; ++k) {
        const Small& other = rows.is_area(k) ? areas : jacobian;
        const Small& matrix = rows.is_determinant(k) ? determinant : other;
        for (int i = 0; i < rows.length(k); ++i) {
            Expr image = loop.graph.constant(0);
            for (int j = 0; j < rows.length(k); ++j) {
                image = plus(image, times(matrix[i][j], loop.row(rows.first(k) + j)));
            }
            loop.each_step(rows.first(k) + i, image);
        }
    }
}

/// One vector in any dimension, with no Jacobian: as cheap as the map even if that is dense.
void step_vector(Loop& loop, const expr::Model& model, const TangentRows& rows) {
    std::vector<expr::Seed> seeds;
    seeds.reserve(rows.dimension);
    for (int i = 0; i < rows.dimension; ++i) {
        seeds.push_back({.input = i, .column = 0, .value = loop.row(rows.entries + i).id});
    }
    std::vector<Expr> image(rows.dimension, loop.graph.constant(0));
    for (const auto& entry : expr::differentiate(loop.graph, model.next, seeds, rows.dimension)) {
        image[entry.row] = loop.graph.at(entry.value);
    }
    for (int i = 0; i < rows.dimension; ++i) {
        loop.each_step(rows.entries + i, image[i]);
    }
}

void rescale_volumes(Loop& loop, const TangentRows& rows) {
    Expr trouble = loop.row(rows.trouble);
    for (int k = 0; k < rows.count; ++k) {
        const int first = rows.first(k);
        Expr size = abs(loop.row(first));
        for (int i = 1; i < rows.length(k); ++i) {
            size = size + abs(loop.row(first + i));
        }
        // Scaling by a power of two is exact, so the exponents do not depend on how often it is
        // done.
        for (int i = 0; i < rows.length(k); ++i) {
            loop.each_block(first + i, loop.row(first + i) * call(Op::Unscale, size));
        }
        const Expr shift = call(Op::Exponent, size);
        loop.each_block(rows.shifts + k, loop.row(rows.shifts + k) + shift);
        trouble = max(trouble, abs(shift) * loop.row(rows.alive + k));
    }
    loop.each_block(rows.trouble, trouble);
}

Expr squared_length(Loop& loop, const TangentRows& rows, int k) {
    if (!rows.volumes) {
        return loop.row(rows.norms + k);
    }
    Expr sum;
    for (int i = 0; i < rows.length(k); ++i) {
        Expr entry = loop.row(rows.first(k) + i);
        if (!rows.is_determinant(k)) {
            const Expr weight = loop.row(rows.weights + i);
            entry = entry * (rows.is_area(k) ? call(Op::Unscale, weight) : weight);
        }
        sum = i == 0 ? entry * entry : sum + entry * entry;
    }
    return sum;
}

Index entries_of(int dimension, int count, bool volumes) {
    return Index{dimension} * count - (volumes && count == dimension ? dimension - 1 : 0);
}

} // namespace

TangentRows::TangentRows(Rows& rows, int count)
    : dimension(rows.dimension), count(count), volumes(dimension <= 3 || count == 1),
      entries(rows.take(entries_of(dimension, count, volumes))), sizes(rows.take(dimension)),
      weights(rows.take(dimension)), shifts(rows.take(count)), trouble(rows.take()),
      alive(rows.take(count)), norms(rows.take(volumes ? 0 : count)), levels(rows.take(count)),
      totals(rows.take(count)), smoothed(rows.take(count)), batches(rows.take(count)),
      squares(rows.take(count)), emphasis(rows.take()), batch_share(rows.take()) {}

void add_tangents(Loop& loop, const expr::Model& model, const TangentRows& rows) {
    if (!rows.volumes) {
        loop.record = expr::values_of(expr::jacobian(loop.graph, model.next, rows.dimension));
        return;
    }
    if (rows.dimension <= 3) {
        step_small_volumes(loop, model, rows);
    } else {
        step_vector(loop, model, rows);
    }
    rescale_volumes(loop, rows);
}

Loop measurement(const TangentRows& rows) {
    Loop loop;
    const Expr zero = loop.graph.constant(0);
    const Expr share = loop.row(rows.batch_share);
    Expr inner_growth = zero;
    for (int k = 0; k < rows.count; ++k) {
        const Expr norm = squared_length(loop, rows, k);
        const Expr annihilated = equal(norm, 0);
        const Expr level = 0.5 * call(Op::Log, select(annihilated, zero.number(1), norm));
        const Expr whole =
            std::numbers::ln2 * loop.row(rows.shifts + k) + (level - loop.row(rows.levels + k));
        const Expr growth = select(annihilated, zero.number(-infinity),
                                   rows.volumes ? whole - inner_growth : whole);
        inner_growth = select(annihilated, zero, whole);

        const Expr batch = loop.row(rows.batches + k) + growth;
        loop.each_step(rows.levels + k, level);
        loop.each_step(rows.shifts + k, zero);
        loop.each_step(rows.totals + k, loop.row(rows.totals + k) + growth);
        loop.each_step(rows.smoothed + k,
                       loop.row(rows.smoothed + k) + loop.row(rows.emphasis) * growth);
        loop.each_step(rows.squares + k, loop.row(rows.squares + k) + batch * batch * share);
        loop.each_step(rows.batches + k, select(share, zero, batch));
    }
    return loop;
}

} // namespace iterata::dynamics
