#pragma once

#include "sugeno/firing.hpp"
#include "sugeno/ridge.hpp"

namespace iterata::sugeno {

/// Where a set lies before tuning, in standardised units.
struct Anchor {
    Index input = 0;
    double centre = 0;
    double width = 1;     ///< half the width at half the height
    bool lowest = false;  ///< of a grid's sets on this input
    bool highest = false; ///< likewise
};

/// Rules without their consequents.
struct Layout {
    std::vector<Anchor> anchors = {};
    std::vector<std::vector<Index>> rules = {}; ///< the anchors of each
    std::vector<Index> slopes = {};             ///< the inputs whose slopes differ between rules

    /// Each rule's constant and then its slopes.
    [[nodiscard]] Index terms() const { return std::ssize(rules) * (1 + std::ssize(slopes)); }
};

/// How many genes, each from -1 to 1, move one set: its centre, its width and perhaps its form.
Index genes_per_set(Family family);
/// The set, for an input that is `mean + spread * standardised`.
FuzzySet set_of(const Anchor& anchor, Family family, const double* genes, double mean = 0,
                double spread = 1);

/// The rules of a layout on a sample, which must both outlive it. For one thread.
class Premises {
  public:
    Premises(const Sample& sample, const Layout& layout, Family family);

    /// Moves the sets. All-zero genes are the untuned ones, which it starts with.
    void express(const double* genes);
    /// The terms by which the rules depart from the baseline.
    [[nodiscard]] Ridge::Terms terms();
    /// Standardised and without consequents. Its last rule is the baseline's.
    [[nodiscard]] const SugenoSystem& system() const { return system_; }

  private:
    const Sample* sample_;
    const Layout* layout_;
    Family family_;
    SugenoSystem system_;
    Firing firing_;
    VectorXd ones_;
};

} // namespace iterata::sugeno
