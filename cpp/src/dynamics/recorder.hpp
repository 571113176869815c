#pragma once

#include "dynamics/block.hpp"

namespace iterata::dynamics {

/// Runs a kernel that records values, and puts each orbit's in its point's row of a table.
class Recorder {
  public:
    Recorder(Block& block, const Kernel& kernel);

    /// Takes the steps, writing from column `first` on. Stops early if every orbit escapes.
    void record(Index steps, Table<double>& table, Index first);

    /// Takes the steps a chunk at a time, and hands `use` the steps done before each chunk and in
    /// it.
    template <class Use> void each_chunk(Index steps, Use use) {
        for (Index done = 0; done < steps && block_->live() != 0; done += chunk_) {
            const Index now = std::min(chunk_, steps - done);
            block_->advance(*kernel_, now, tape_[0]);
            use(done, now);
        }
    }
    /// The last chunk: a row for each recorded value of each step.
    [[nodiscard]] const Lanes& tape() const { return tape_; }

  private:
    Block* block_;
    const Kernel* kernel_;
    Index recorded_;
    Index chunk_;
    Lanes tape_;
};

} // namespace iterata::dynamics
