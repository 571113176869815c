#include "indicators/shared.hpp"

#include <algorithm>
#include <cmath>

namespace iterata {

Times log_spaced(Index steps, Index count) {
    dynamics::require_range("steps", steps, 1, dynamics::max_steps);
    dynamics::require_range("times", count, 1, 100'000'000);
    Times times;
    // Where the scale would repeat a step, the times are consecutive and the rest are spread anew.
    for (Index time = 1, left = std::min(count, steps) - 1; left > 0; --left) {
        times.push_back(time);
        const auto now = static_cast<double>(time);
        const double ratio =
            std::pow(static_cast<double>(steps) / now, 1 / static_cast<double>(left));
        time = std::clamp<Index>(std::llround(now * ratio), time + 1, steps - left + 1);
    }
    times.push_back(steps);
    return times;
}

namespace indicators {

void require_times(const Times& times, Index steps) {
    Index last = 0;
    for (const Index time : times) {
        require_range("each of times", time, 1, steps);
        if (time <= last) {
            throw std::invalid_argument("times must ascend, but " + std::to_string(time) +
                                        " follows " + std::to_string(last));
        }
        last = time;
    }
}

Times times_or_default(const Times& times, Index steps) {
    require_times(times, steps);
    return times.empty() ? log_spaced(steps) : times;
}

const Kernel& iterating(const Job& job, const std::string& name, bool kicked,
                        const std::function<void(Loop&)>& add) {
    return job.kernel((kicked ? "kicked " : "") + name, [&] {
        Loop loop = iteration(job.model(), kicked);
        add(loop);
        return loop;
    });
}

void advance(Block& block, const Kernel& kernel, Index steps) {
    const Index chunk = Block::longest_chunk(kernel.cost(), 1024);
    for (Index done = 0; done < steps && block.live() != 0; done += chunk) {
        block.advance(kernel, std::min(chunk, steps - done));
    }
}

Expr observed(Loop& loop, const expr::Model& model, const std::string& expression) {
    std::vector<expr::NodeId> state(model.dimension());
    for (int i = 0; i < model.dimension(); ++i) {
        state[i] = loop.row(i).id;
    }
    return loop.graph.at(expr::parse_expression(model, expression, loop.graph, state));
}

Expr lifted_move(Loop& loop, const expr::Model& model, int angle) {
    const expr::Angle& range = model.angles[angle];
    const Expr inside = loop.graph.at(loop.graph[range.wrap].args[0]);
    const Expr start = loop.graph.at(range.start);
    return (start.constant() == 0 ? inside : inside + start) - loop.row(angle);
}

std::vector<int> moving_rows(const expr::Model& model) {
    std::vector<int> rows;
    append_rows(rows, 0, model.dimension());
    append_rows(rows, Rows(model).tally, 2);
    return rows;
}

} // namespace indicators
} // namespace iterata
