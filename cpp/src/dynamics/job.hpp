#pragma once

#include "dynamics/checks.hpp"
#include "dynamics/loops.hpp"
#include "exec/memory.hpp"
#include "exec/workers.hpp"
#include "iterata/sweep.hpp"

namespace iterata::dynamics {

/// A checked sweep of a map, and how it is spread over lanes and threads.
/// The points form chains: one point each, or with `carry` one row of the grid each.
class Job {
  public:
    Job(const Map& map, const Sweep& sweep, const Execution& execution);

    /// Refuses a result of this many bytes a point if it does not fit.
    void require_memory(double bytes_a_point, const std::string& advice = "") const;
    /// Chooses the width of the blocks, once the rows are known.
    void lay_out(const Rows& rows);

    [[nodiscard]] const Map& map() const { return map_; }
    [[nodiscard]] const expr::Model& model() const { return map_.engine().model(); }
    [[nodiscard]] const Execution& execution() const { return *execution_; }
    [[nodiscard]] Index points() const { return points_; }
    [[nodiscard]] Index chain_length() const { return chain_length_; }
    [[nodiscard]] Index chains() const { return points_ / chain_length_; }
    [[nodiscard]] int rows() const { return rows_; }
    [[nodiscard]] int width() const { return width_; }

    /// The kernel of that name for this job's width.
    const Kernel& kernel(const std::string& name, const std::function<Loop()>& build) const;
    /// The kernel that only iterates the map.
    [[nodiscard]] const Kernel& plain(bool kicked = false) const;
    /// Announces that each point will take about that many steps of the kernel.
    void expect(const Kernel& kernel, Index steps);

    /// Writes the start and parameters of the points into the first lanes.
    void load(Lanes& lanes, std::span<const Index> points) const;
    /// Runs `work` on as many threads as the announced work is worth. It is that share of what is
    /// left of the job. A small part that is not `may_share` stays on this thread.
    void run(const std::function<void(exec::Worker&)>& work, double share = 1,
             bool may_share = true);

    template <class Scalar> [[nodiscard]] Table<Scalar> table(Index columns) const {
        return fresh(Table<Scalar>(points_, columns));
    }
    template <class Scalar> [[nodiscard]] Column<Scalar> column() const {
        return fresh(Column<Scalar>(points_));
    }
    [[nodiscard]] Escapes escapes() const { return {column<std::int64_t>(), column<bool>()}; }

  private:
    struct SweptInput {
        int row;
        std::span<const double> values;
        Index stride;
    };

    template <class Array> static Array fresh(Array array) {
        exec::prefer_huge_pages(array.data(), array.size() * sizeof(*array.data()));
        return array;
    }
    void add_axis(const Axis& axis, const char* keyword, Index stride);
    void form_chains(const Sweep& sweep);

    Map map_;
    const Execution* execution_;
    std::vector<SweptInput> swept_;
    Index points_ = 1;
    Index chain_length_ = 1;
    int threads_;
    int rows_ = 0;
    int width_ = 1;
    double expected_nanoseconds_ = 0;
    double done_ = 0;
};

} // namespace iterata::dynamics
