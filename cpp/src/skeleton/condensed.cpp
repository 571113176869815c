#include "skeleton/condensed.hpp"

#include <Eigen/LU>

namespace iterata::skeleton {
namespace {

template <int d> bool step_in(const Shooting& shooting, VectorXd& step) {
    using Matrix = Eigen::Matrix<double, d, d>;
    using Vector = Eigen::Matrix<double, d, 1>;
    Eigen::Matrix<int, d, d> places = Eigen::Matrix<int, d, d>::Constant(-1);
    for (int entry = 0; const auto& [row, column] : shooting.pattern()) {
        places(row, column) = entry++;
    }
    const auto jacobian = [&](Index k) {
        const double* const entries = shooting.entries(k);
        return Matrix(places.unaryExpr([&](int place) { return place < 0 ? 0 : entries[place]; }));
    };
    const auto residual = [&](Index k) { return Vector::Map(&shooting.residuals()(0, k)); };

    Matrix product = Matrix::Identity();
    Vector drift = Vector::Zero();
    for (Index k = 0; k < shooting.period(); ++k) {
        const Matrix next = jacobian(k);
        product = next * product;
        drift = next * drift + residual(k);
    }
    const Vector scale = shooting.scale.head<d>();
    const Matrix system =
        Matrix::Identity() - scale.cwiseInverse().asDiagonal() * product * scale.asDiagonal();
    const double size = system.cwiseAbs().maxCoeff();
    // The determinant loses size^d, and the step loses size again on its way round.
    if (!(size < (d == 3 ? 1e3 : 1e5)) ||
        !(std::abs(system.determinant()) > 1e-3 * std::max(1.0, size))) {
        return false;
    }
    Vector change = scale.cwiseProduct(system.inverse() * drift.cwiseQuotient(scale));
    step.resize(d * shooting.period());
    for (Index k = 0; k < shooting.period(); ++k) {
        step.segment<d>(k * d) = change;
        change = jacobian(k) * change + residual(k);
    }
    return true;
}

} // namespace

bool condensed_step(const Shooting& shooting, VectorXd& step) {
    switch (shooting.dimension()) {
    case 1: return step_in<1>(shooting, step);
    case 2: return step_in<2>(shooting, step);
    case 3: return step_in<3>(shooting, step);
    default: return false;
    }
}

} // namespace iterata::skeleton
