#include "dynamics/recorder.hpp"

namespace iterata::dynamics {
namespace {

constexpr Index tape_cells = 32768; // the tape stays in cache, and rows are written in long runs

} // namespace

Recorder::Recorder(Block& block, const Kernel& kernel)
    : block_(&block), kernel_(&kernel), recorded_(kernel.program().recorded),
      chunk_(Block::longest_chunk(
          kernel.cost(), std::max<Index>(1, tape_cells / (recorded_ * block.lanes.width())))),
      tape_(static_cast<int>(chunk_ * recorded_), block.lanes.width()) {}

void Recorder::record(Index steps, Table<double>& table, Index first) {
    if (tape_.width() == 1) { // the tape would be laid out just as the table is
        double* const row = &table(block_->point(0), 0) + first;
        for (Index done = 0; done < steps && block_->live() != 0; done += chunk_) {
            block_->advance(*kernel_, std::min(chunk_, steps - done), row + done * recorded_);
        }
        return;
    }
    std::array<double*, exec::max_width> targets{};
    each_chunk(steps, [&](Index done, Index now) {
        for (int lane = 0; lane < block_->count(); ++lane) {
            targets[lane] = &table(block_->point(lane), first + done * recorded_);
        }
        exec::simd().transpose(tape_[0], now * recorded_, tape_.width(), targets.data(),
                               block_->count());
    });
}

} // namespace iterata::dynamics
