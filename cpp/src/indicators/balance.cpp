#include "indicators/balance.hpp"

#include "dynamics/tangents.hpp"
#include "dynamics/weights.hpp"
#include "expr/derivative.hpp"

namespace iterata::indicators {
namespace {

/// Keeps the variables' own sizes, in the weights' rows those that include the others' pull, and
/// in the rooms those at which each would pull another by its whole size.
void add_sizes(Loop& loop, const expr::Model& model) {
    const BalancedRows rows(model);
    std::vector<Expr> own;
    for (int i = 0; i < rows.dimension; ++i) {
        own.push_back(model.angles[i] ? abs(loop.graph.at(model.angles[i].period))
                                      : max(loop.row(rows.sizes + i), abs(loop.row(i))));
        loop.each_step(rows.sizes + i, own[i]);
    }
    std::vector<Expr> pulled = own;
    std::vector<Expr> rooms;
    rooms.reserve(rows.dimension);
    for (int i = 0; i < rows.dimension; ++i) {
        rooms.push_back(model.angles[i] ? own[i] : loop.row(rows.rooms + i));
    }
    for (const auto& [i, j, slope] : expr::jacobian(loop.graph, model.next, rows.dimension)) {
        if (i != j && !model.angles[i]) {
            const Expr pull = abs(loop.graph.at(slope)) * own[j];
            pulled[i] = max(pulled[i], pull + 0 * pull); // max passes over NaN
        }
        if (i != j) {
            rooms[j] = min(rooms[j], own[i] / abs(loop.graph.at(slope)));
        }
    }
    for (int i = 0; i < rows.dimension; ++i) {
        loop.each_step(rows.weights + i, max(loop.row(rows.weights + i), pulled[i]));
        loop.each_step(rows.rooms + i, rooms[i]);
    }
}

} // namespace

void balance(Block& block) {
    const expr::Model& model = block.job().model();
    const BalancedRows rows(model);
    const std::vector<int> moved = moving_rows(model);
    block.lanes.fill(rows.sizes, 2 * rows.dimension, 0);
    block.lanes.fill(rows.rooms, rows.dimension, infinity);
    block.checkpoint(moved);
    block.run(iterating(block.job(), "sizes", false, [&](Loop& loop) { add_sizes(loop, model); }),
              {.steps = 4});
    block.restore(moved);
    for (int lane = 0; lane < block.count(); ++lane) {
        double greatest = 0;
        for (int i = 0; i < rows.dimension; ++i) {
            greatest = std::max(greatest, block.lanes[rows.weights + i][lane]);
        }
        for (int i = 0; i < rows.dimension; ++i) {
            double& cell = block.lanes[rows.weights + i][lane];
            cell = weight_for(std::max(cell, std::min(block.lanes[rows.rooms + i][lane], greatest)),
                              greatest);
        }
    }
}

Eigen::MatrixXd seed_frame(int dimension, int count) {
    Eigen::MatrixXd frame(dimension, count);
    for (int j = 0; j < count; ++j) {
        for (int i = 0; i < dimension; ++i) {
            frame(i, j) = seed_entry(i, j, dimension);
        }
        for (int pass = 0; pass < 2 * j; ++pass) {
            frame.col(j) -= frame.col(pass % j).dot(frame.col(j)) * frame.col(pass % j);
        }
        frame.col(j).normalize();
    }
    return frame;
}

} // namespace iterata::indicators
