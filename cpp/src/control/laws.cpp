#include "control/laws.hpp"

#include <cmath>

namespace iterata::control {
namespace {

/// The terms for 0 to count - 1, less any that are empty, with `between` between them.
std::string joined(Index count, const char* between,
                   const std::function<std::string(Index)>& term) {
    std::string text;
    for (Index i = 0; i < count; ++i) {
        const std::string next = term(i);
        text += (text.empty() || next.empty() ? "" : between) + next;
    }
    return text.empty() ? "0" : text;
}

} // namespace

LawWriter::LawWriter(Wiring& wiring, const skeleton::Shooting& shooting,
                     const Table<double>& points, double cap)
    : wiring_(&wiring), shooting_(&shooting), points_(&points),
      variables_(&shooting.map().variables()), cap_(cap) {}

std::string LawWriter::deviation(int i, const std::string& from) const {
    const std::string plain = (*variables_)[i] + " - " + from;
    const double period = std::abs(shooting_->period_of(i));
    if (period == 0) {
        return "(" + plain + ")";
    }
    return "(mod(" + plain + " + " + literal(period / 2) + ", " + literal(period) + ") - " +
           literal(period / 2) + ")";
}

std::string LawWriter::define(const std::string& name, const std::string& formula) {
    std::string given = wiring_->fresh(name);
    equations_ += given + " = " + formula + "\n";
    return given;
}

std::string LawWriter::by_nearest_point(const std::function<std::string(Index)>& formula) {
    const Index q = points_->rows();
    if (q > 1 && distances_.empty()) {
        for (Index k = 0; k < q; ++k) {
            distances_.push_back(define(
                "distance_" + std::to_string(k), joined(points_->cols(), " + ", [&](Index i) {
                    return "(" + deviation(static_cast<int>(i), literal((*points_)(k, i))) + "/" +
                           literal(shooting_->scale(i)) + ")^2";
                })));
        }
        nearest_ = define("nearest",
                          "min(" + joined(q, ", ", [&](Index k) { return distances_[k]; }) + ")");
    }
    return joined(q, " else ", [&](Index k) {
        return formula(k) + (k + 1 < q ? " if " + distances_[k] + " == " + nearest_ : "");
    });
}

std::string LawWriter::finish(const std::vector<std::string>& pushes) {
    const Index m = std::ssize(pushes);
    std::vector<std::string> wanted = pushes;
    std::string condition;
    if (std::isfinite(cap_)) {
        for (Index j = 0; j < m; ++j) {
            wanted[j] = define("wanted_" + wiring_->pushes()[j], pushes[j]);
        }
        const std::string small = joined(
            m, " and ", [&](Index j) { return "abs(" + wanted[j] + ") <= " + literal(cap_); });
        condition = " if " + small + " else 0";
    }
    return equations_ + joined(m, "\n", [&](Index j) {
               return wiring_->pushes()[j] + " = " + wanted[j] + condition;
           });
}

Law LawWriter::state_feedback(const Gains& gains) {
    std::vector<std::string> pushes;
    pushes.reserve(gains.front().rows());
    for (Index j = 0; j < gains.front().rows(); ++j) {
        pushes.push_back(by_nearest_point([&](Index k) {
            return joined(points_->cols(), " + ", [&](Index i) {
                const double gain = gains[k](j, i);
                return gain == 0 ? ""
                                 : literal(gain) + "*" +
                                       deviation(static_cast<int>(i), literal((*points_)(k, i)));
            });
        }));
    }
    return {finish(pushes)};
}

Law LawWriter::delayed_feedback(const MatrixXd& gain, const std::vector<double>& start) {
    const Index q = points_->rows();
    Law law;

    std::vector<std::string> oldest = *variables_;
    for (Index lag = 1; lag <= q; ++lag) {
        for (Index i = 0; i < gain.cols(); ++i) {
            if (!gain.col(i).isZero(0) || gain.isZero(0)) {
                const std::string name = wiring_->fresh((*variables_)[i] + "_old" +
                                                        (lag == 1 ? "" : std::to_string(lag)));
                equations_ += name + "' = " + std::exchange(oldest[i], name) + "\n";
                law.memory.push_back(lag == q ? start[i] : (*points_)(q - lag, i));
                remembered_.emplace_back(q - lag, i);
            }
        }
    }
    const auto used = [&](Index j, Index i) { return gain(j, i) != 0 || gain.isZero(0); };
    const bool alone = gain.size() == 1 || (gain.array() != 0).count() == 1;
    std::vector<std::string> pushes;
    pushes.reserve(gain.rows());
    for (Index j = 0; j < gain.rows(); ++j) {
        pushes.push_back(joined(gain.cols(), " + ", [&](Index i) -> std::string {
            if (!used(j, i)) {
                return "";
            }
            const std::string stem = wiring_->pushes()[j].substr(std::string_view("push").size());
            law.parameters.emplace_back(
                wiring_->fresh(alone ? "K" : "K" + stem + "_" + (*variables_)[i]), gain(j, i));
            return law.parameters.back().first + "*" + deviation(static_cast<int>(i), oldest[i]);
        }));
    }
    law.equations = finish(pushes);
    return law;
}

Table<double> LawWriter::with_memory() const {
    const Index d = points_->cols();
    return Table<double>::NullaryExpr(
        points_->rows(), d + std::ssize(remembered_), [&](Index k, Index i) {
            const auto [ahead, variable] =
                i < d ? std::pair<Index, Index>(0, i) : remembered_[i - d];
            return (*points_)((k + ahead) % points_->rows(), variable);
        });
}

Law LawWriter::cancellation(double pole) {
    const Index q = points_->rows();
    std::vector<std::string> pushes;
    for (std::size_t j = 0; j < wiring_->control().size(); ++j) {
        const int i = shooting_->map().input_index(wiring_->control()[j], "control");
        const std::string goal = by_nearest_point([&](Index k) {
            return literal((*points_)((k + 1) % q, i)) +
                   (pole == 0
                        ? ""
                        : " + " + literal(pole) + "*" + deviation(i, literal((*points_)(k, i))));
        });
        pushes.push_back("(" + goal + ") - " + wiring_->unpushed()[j]);
    }
    return {finish(pushes)};
}

} // namespace iterata::control
