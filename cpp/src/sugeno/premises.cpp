#include "sugeno/premises.hpp"

#include <cmath>
#include <numbers>

namespace iterata::sugeno {
namespace {

/// Small enough to matter only where the other rules hardly fire.
constexpr double baseline_weight = 1e-4;
/// Where a shoulder ends, in standard deviations.
constexpr double far = 1e6;

SugenoSystem skeleton_of(const Sample& sample, const Layout& layout, Family family) {
    SugenoSystem system{.inputs = sample.inputs.cols()};
    constexpr std::array<double, 3> untuned{};
    for (const Anchor& anchor : layout.anchors) {
        system.sets.push_back(set_of(anchor, family, untuned.data()));
    }
    for (const std::vector<Index>& anchors : layout.rules) {
        FuzzyRule& rule = system.rules.emplace_back();
        for (const Index anchor : anchors) {
            rule.conditions.push_back({anchor});
        }
    }
    system.rules.push_back({.weight = baseline_weight});
    return system;
}

} // namespace

Index genes_per_set(Family family) {
    const bool has_form =
        family == Family::Triangular || family == Family::Trapezoidal || family == Family::Bell;
    return has_form ? 3 : 2;
}

FuzzySet set_of(const Anchor& anchor, Family family, const double* genes, double mean,
                double spread) {
    // A grid's anchors are two widths apart, so its sets stay in order and keep their names.
    const double centre = mean + spread * (anchor.centre + anchor.width * genes[0]);
    const double width = spread * anchor.width * std::pow(3.0, genes[1]);
    const auto set = [&](Shape shape, std::initializer_list<double> parameters) {
        return FuzzySet{anchor.input, shape, parameters};
    };
    // The outer sets of a grid stay at 1 beyond the data, where straight sides would reach 0.
    const auto straight = [&](double left, double top, double right) {
        const double lowest = centre - far * spread;
        const double highest = centre + far * spread;
        if (top == 0 && !anchor.lowest && !anchor.highest) {
            return set(Shape::Triangular, {centre - left, centre, centre + right});
        }
        return set(Shape::Trapezoidal,
                   {anchor.lowest ? lowest - left : centre - left,
                    anchor.lowest ? lowest : centre - top, anchor.highest ? highest : centre + top,
                    anchor.highest ? highest + right : centre + right});
    };
    const double reach = 2 * width;
    switch (family) {
    case Family::Gaussian:
        return set(Shape::Gaussian, {width / std::sqrt(2 * std::numbers::ln2), centre});
    case Family::Bell: return set(Shape::Bell, {width, 2 * std::exp2(genes[2]), centre});
    case Family::Triangular:
        return straight(reach * (1 - genes[2] / 2), 0, reach * (1 + genes[2] / 2));
    case Family::Trapezoidal: {
        const double top = width * (0.3 + 0.29 * genes[2]);
        return straight(reach, top, reach);
    }
    case Family::Z: return set(Shape::Z, {centre - width, centre + reach + width});
    case Family::S: return set(Shape::S, {centre - reach - width, centre + width});
    case Family::ZS: break;
    }
    if (anchor.lowest) {
        return set(Shape::Z, {centre, centre + reach});
    }
    return anchor.highest ? set(Shape::S, {centre - reach, centre})
                          : set(Shape::Pi, {centre - reach, centre, centre, centre + reach});
}

Premises::Premises(const Sample& sample, const Layout& layout, Family family)
    : sample_(&sample), layout_(&layout), family_(family),
      system_(skeleton_of(sample, layout, family)), firing_(system_),
      ones_(VectorXd::Ones(std::ssize(system_.rules))) {}

void Premises::express(const double* genes) {
    for (Index i = 0; i < std::ssize(system_.sets); ++i) {
        system_.sets[i] = set_of(layout_->anchors[i], family_, genes + i * genes_per_set(family_));
    }
}

Ridge::Terms Premises::terms() {
    return [this](Index first, Block& terms) {
        const MatrixXd& inputs = sample_->inputs;
        const Block& strengths = firing_(inputs.data() + first, inputs.rows());
        Lanes total = Lanes::Zero();
        add_columns(strengths.data(), strengths.cols(), ones_.data(), total.data());
        const Lanes scale = sample_->roots.segment<block_rows>(first).array() / total;
        Index column = 0;
        for (Index rule = 0; rule < std::ssize(layout_->rules); ++rule) {
            // The offset keeps products of shares clear of subnormal numbers, which are slow.
            const Lanes share = (strengths.col(rule) + 1e-100) * scale;
            terms.col(column++) = share;
            for (const Index input : layout_->slopes) {
                terms.col(column++) = share * inputs.col(input).segment<block_rows>(first).array();
            }
        }
    };
}

} // namespace iterata::sugeno
