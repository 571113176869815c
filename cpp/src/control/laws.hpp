#pragma once

#include "control/gains.hpp"
#include "control/wiring.hpp"
#include "skeleton/shooting.hpp"

namespace iterata::control {

/// Writes the equations of each kind of feedback.
class LawWriter {
  public:
    /// `shooting` knows the map's angles and scales. A push is withheld while any would pass `cap`.
    LawWriter(Wiring& wiring, const skeleton::Shooting& shooting, const Table<double>& points,
              double cap);

    /// The gain of the nearest point, times the deviation from it.
    Law state_feedback(const Gains& gains);
    /// The gain, whose entries become parameters, times the change over a period.
    Law delayed_feedback(const MatrixXd& gain, const std::vector<double>& start);
    /// Replaces the map's step by one towards the point after the nearest.
    Law cancellation(double pole);

    /// The points of the cycle, with the values that the law's memory has at each.
    [[nodiscard]] Table<double> with_memory() const;

  private:
    /// Variable i less `from`, the short way round for an angle.
    [[nodiscard]] std::string deviation(int i, const std::string& from) const;
    std::string define(const std::string& name, const std::string& formula);
    /// The formula of the nearest point, given one for each.
    std::string by_nearest_point(const std::function<std::string(Index)>& formula);
    std::string finish(const std::vector<std::string>& pushes);

    Wiring* wiring_;
    const skeleton::Shooting* shooting_;
    const Table<double>* points_;
    const std::vector<std::string>* variables_;
    double cap_;
    std::vector<std::string> distances_;
    std::string nearest_;
    std::vector<std::pair<Index, Index>> remembered_; // how far round the cycle, and which variable
    std::string equations_;
};

} // namespace iterata::control
