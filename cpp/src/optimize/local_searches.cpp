#include "optimize/local_searches.hpp"

#include <algorithm>

namespace iterata::optimize {
namespace {

Task begin_work(Search& search, const WorkerRecord& record, Candidate& brood) {
    switch (record.worker) {
    case LocalSearch::Cma: return cma(search, brood, record.runs);
    case LocalSearch::Lbfgs: return lbfgs(search, brood);
    case LocalSearch::Coordinate: return coordinate_search(search, brood);
    case LocalSearch::RandomWalk: return random_walk(search, brood);
    case LocalSearch::RandomFlip: return random_flip(search, brood);
    }
    throw std::invalid_argument("workers must hold values of LocalSearch, not " +
                                std::to_string(static_cast<int>(record.worker)));
}

} // namespace

Task employ(Search& search, Index worker, Candidate& brood) {
    WorkerRecord& record = search.result.workers[worker];
    const Task work = begin_work(search, record, brood);
    ++record.runs;
    search.at_work = &record;
    co_await work;
    search.at_work = nullptr;
}

void hire(Search& search, const ColonyOptions& options, const std::vector<LocalSearch>& usual) {
    std::vector<WorkerRecord>& records = search.result.workers;
    for (const LocalSearch worker : options.workers.value_or(usual)) {
        if (std::ranges::count(records, worker, &WorkerRecord::worker) == 0) {
            records.push_back({worker});
        }
    }
}

} // namespace iterata::optimize
