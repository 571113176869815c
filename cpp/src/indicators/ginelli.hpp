#pragma once

#include "indicators/balance.hpp"

#include <algorithm>
#include <cmath>

namespace iterata::indicators {

constexpr Index triangle(Index count) { return count * (count + 1) / 2; }

/// Ginelli's method for `width` neighbouring lanes. Forwards, Gram-Schmidt gives J Q = Q' R.
/// Backwards, the vectors' coefficients in Q converge under the inverses of R.
template <int width> class Ginelli {
    using Pack = Eigen::Array<double, width, 1>;
    using Packs = std::vector<Pack>;

  public:
    Ginelli(const Block& block, int first_lane, const Eigen::MatrixXd& seeds, Index steps,
            Index settle)
        : block_(&block), first_lane_(first_lane), d_(seeds.rows()), k_(seeds.cols()),
          steps_(steps), span_(steps + settle), seeds_(&seeds),
          pattern_(block.job().map().engine().jacobian_pattern()), ratios_(pattern_.size()),
          units_(d_), frame_(d_ * k_), image_(d_ * k_), coefficients_(triangle(k_)),
          frames_(steps * d_ * k_), factors_(span_ * triangle(k_)) {}

    void start() {
        const int weights = BalancedRows(block_->job().model()).weights;
        for (Index i = 0; i < d_; ++i) {
            units_[i] = load(block_->lanes[weights + i]).inverse();
        }
        for (std::size_t e = 0; e < pattern_.size(); ++e) {
            ratios_[e] = units_[pattern_[e].column] / units_[pattern_[e].row];
        }
        for (Index cell = 0; cell < d_ * k_; ++cell) {
            frame_[cell].setConstant((*seeds_)(cell));
        }
        std::ranges::fill(coefficients_, Pack::Ones());
    }

    /// Steps before 0 only align the frame.
    void forwards(Index step, const double* jacobian) {
        if (step >= 0 && step < steps_) {
            std::ranges::copy(frame_, frames_.begin() + step * d_ * k_);
        }
        std::ranges::fill(image_, Pack::Zero());
        for (std::size_t e = 0; e < pattern_.size(); ++e) {
            const Pack entry = load(jacobian + e * block_->lanes.width()) * ratios_[e];
            for (Index j = 0; j < k_; ++j) {
                image_[j * d_ + pattern_[e].row] += entry * frame_[j * d_ + pattern_[e].column];
            }
        }
        std::swap(frame_, image_);
        for (Index j = 0; j < k_; ++j) {
            orthonormalise(j, &factors_[std::max<Index>(step, 0) * triangle(k_) + triangle(j)]);
        }
    }

    void backwards(PointIndices points, CovariantVectors& result) {
        points = points.subspan(first_lane_)
                     .first(std::min<Index>(width, std::ssize(points) - first_lane_));
        for (const Index point : points) {
            result.least_angle.row(point).setConstant(infinity);
            result.mean_angle.row(point).setZero();
        }
        for (Index step = span_ - 1; step >= 0; --step) {
            for (Index j = 1; j < k_; ++j) {
                solve(&factors_[step * triangle(k_)], &coefficients_[triangle(j)], j + 1);
            }
            if (step < steps_) {
                combine(&frames_[step * d_ * k_]);
                store(step, points, result);
            }
            block_->worker().tick(cost());
        }
        for (const Index point : points) {
            result.mean_angle.row(point) /= static_cast<double>(steps_);
        }
    }

    [[nodiscard]] double cost() const { return static_cast<double>(width * d_ * k_ * k_); }

  private:
    [[nodiscard]] Pack load(const double* row) const {
        return Eigen::Map<const Pack>(row + first_lane_);
    }

    static Pack dot(const Pack* a, const Pack* b, Index length) {
        Pack sum = a[0] * b[0];
        for (Index i = 1; i < length; ++i) {
            sum += a[i] * b[i];
        }
        return sum;
    }

    /// Returns the factor by which it scaled the vector.
    static Pack normalise(Pack* vector, Index length) {
        Pack factor = dot(vector, vector, length).sqrt().inverse();
        for (Index i = 0; i < length; ++i) {
            vector[i] *= factor;
        }
        return factor;
    }

    void project_out(Index j, Pack* column) {
        Pack* const vector = &frame_[j * d_];
        for (Index earlier = 0; earlier < j; ++earlier) {
            const Pack* const lead = &frame_[earlier * d_];
            const Pack share = dot(lead, vector, d_);
            column[earlier] += share;
            for (Index i = 0; i < d_; ++i) {
                vector[i] -= share * lead[i];
            }
        }
    }

    /// Fills column j of R, with the inverse of its diagonal entry. A singular Jacobian leaves
    /// nothing of a vector, so a trace, below the Jacobian's rounding, is added between the passes.
    void orthonormalise(Index j, Pack* column) {
        Pack* const vector = &frame_[j * d_];
        Pack trace = Pack::Constant(1e-100);
        for (Index i = 0; i < d_; ++i) {
            trace += vector[i].abs();
        }
        std::fill_n(column, j, Pack::Zero());
        project_out(j, column);
        for (Index i = 0; i < d_; ++i) {
            vector[i] += 0x1p-60 * (*seeds_)(i, j) * trace;
        }
        project_out(j, column);
        column[j] = normalise(vector, d_);
    }

    static void solve(const Pack* factors, Pack* vector, Index length) {
        for (Index j = length - 1; j >= 0; --j) {
            const Pack* const column = factors + triangle(j);
            vector[j] *= column[j];
            for (Index i = 0; i < j; ++i) {
                vector[i] -= column[i] * vector[j];
            }
        }
        normalise(vector, length);
    }

    /// Puts the vectors, in the map's own units, into `image_`.
    void combine(const Pack* frame) {
        for (Index j = 0; j < k_; ++j) {
            Pack* const vector = &image_[j * d_];
            std::fill_n(vector, d_, Pack::Zero());
            for (Index earlier = 0; earlier <= j; ++earlier) {
                for (Index i = 0; i < d_; ++i) {
                    vector[i] += coefficients_[triangle(j) + earlier] * frame[earlier * d_ + i];
                }
            }
            for (Index i = 0; i < d_; ++i) {
                vector[i] *= units_[i];
            }
            normalise(vector, d_);
        }
    }

    /// Half the shorter chord between vector j and the next, which is exact at small angles.
    [[nodiscard]] Pack half_chord(Index j) const {
        Pack apart = Pack::Zero();
        Pack opposed = Pack::Zero();
        for (Index cell = j * d_; cell < (j + 1) * d_; ++cell) {
            apart += (image_[cell] - image_[cell + d_]).square();
            opposed += (image_[cell] + image_[cell + d_]).square();
        }
        return 0.5 * apart.min(opposed).sqrt();
    }

    void store(Index step, PointIndices points, CovariantVectors& result) const {
        const bool keep = result.vectors.size() > 0;
        for (Index lane = 0; keep && lane < std::ssize(points); ++lane) {
            double* const cells = &result.vectors(points[lane], step * d_ * k_);
            for (Index cell = 0; cell < d_ * k_; ++cell) {
                cells[cell] = image_[cell](lane);
            }
        }
        for (Index j = 0; j + 1 < k_; ++j) {
            const Pack sines = half_chord(j);
            for (Index lane = 0; lane < std::ssize(points); ++lane) {
                const double angle = 2 * std::asin(sines(lane));
                double& least = result.least_angle(points[lane], j);
                least = std::min(angle, least);
                result.mean_angle(points[lane], j) += angle;
                if (keep) {
                    result.angles(points[lane], step * (k_ - 1) + j) = angle;
                }
            }
        }
    }

    const Block* block_;
    int first_lane_;
    Index d_;
    Index k_;
    Index steps_;
    Index span_;
    const Eigen::MatrixXd* seeds_;
    std::span<const exec::MatrixPlace> pattern_;
    Packs ratios_;       // [entry]: what balancing does to the Jacobian
    Packs units_;        // [variable]
    Packs frame_;        // [vector][variable]
    Packs image_;        // the same
    Packs coefficients_; // an upper triangle, by columns
    Packs frames_;       // [step]
    Packs factors_;      // [step]
};

} // namespace iterata::indicators
