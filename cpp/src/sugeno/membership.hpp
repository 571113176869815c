#pragma once

#include "exec/columns.hpp"
#include "iterata/sugeno.hpp"

namespace iterata::sugeno {

/// Rows are taken this many at a time, which keeps the work on them in the cache.
inline constexpr Index block_rows = exec::column_length;
using Lanes = Eigen::Array<double, block_rows, 1>;
using BlockView = Eigen::Map<Eigen::Array<double, block_rows, Eigen::Dynamic>, Eigen::Aligned64>;

struct BlockStorage {
    struct alignas(64) Column {
        std::array<double, block_rows> values;
    };
    std::vector<Column> storage;
};

/// Columns of zeros that start on cache lines. Eigen's own are aligned for the baseline instruction
/// set only, so that every wider load would straddle two lines.
class Block : private BlockStorage, public BlockView {
  public:
    explicit Block(Index columns)
        : BlockStorage{std::vector<Column>(columns + 1)},
          BlockView(storage[0].values.data(), block_rows, columns) {}
    Block(Block&&) = default;
    Block& operator=(Block&&) = delete;
};

/// Writes the degrees of `block_rows` values in a valid set.
void write_degrees(const FuzzySet& set, const double* values, double* degrees);

} // namespace iterata::sugeno
