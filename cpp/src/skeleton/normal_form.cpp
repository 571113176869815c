// The formulas are those of Kuznetsov, Elements of Applied Bifurcation Theory, section 5.4.

#include "skeleton/normal_form.hpp"

#include "expr/derivative.hpp"

#include <Eigen/LU>

#include <bit>

namespace iterata::skeleton {
namespace {

using Complex = std::complex<double>;
using Eigen::MatrixXcd;
using Eigen::VectorXcd;
using expr::NodeId;

// A jet holds a point's mixed derivatives along three directions. Bit j of a column's number says
// that it is differentiated along direction j.
constexpr int jet_columns = 8;

/// The jet of the next state, from the state and the rest of its jet in the inputs after the
/// model's.
std::vector<NodeId> jet_nodes(expr::Graph& graph, const expr::Model& model) {
    const int d = model.dimension();
    const auto row_of = [&](int cell) { return cell < d ? cell : model.inputs() + cell - d; };
    std::vector<NodeId> nodes = model.next;
    for (int known = d; known < jet_columns * d; known *= 2) {
        std::vector<expr::Seed> seeds;
        seeds.reserve(known);
        for (int cell = 0; cell < known; ++cell) {
            seeds.push_back({row_of(cell), 0, graph.input(row_of(known + cell)).id});
        }
        const auto derivatives = expr::differentiate(graph, nodes, seeds, 0);
        nodes.resize(2 * nodes.size(), graph.constant(0).id);
        for (const expr::Partial& derivative : derivatives) {
            nodes[known + derivative.row] = derivative.value;
        }
    }
    return nodes;
}

/// The second and third derivatives of the map taken once round the cycle.
class Forms {
  public:
    Forms(const Shooting& shooting, const VectorXd& u, const Execution& execution)
        : map_(shooting.map_at(u)), points_(table_of(shooting, u).transpose()),
          scale_(shooting.scale.head(map_.dimension())) {
        if (!map_.engine().model().opaque()) {
            jets_ = std::make_unique<dynamics::Evaluator>(map_, execution, "jets", jet_nodes, 1,
                                                          (jet_columns - 1) * map_.dimension());
        }
    }

    /// B(u, v) or C(u, v, w), by multilinearity from real and imaginary parts.
    VectorXcd operator()(const std::vector<VectorXcd>& directions) {
        VectorXcd sum = VectorXcd::Zero(points_.rows());
        for (unsigned parts = 0; parts < 1U << directions.size(); ++parts) {
            std::vector<VectorXd> real;
            Complex factor = 1;
            for (std::size_t j = 0; j < directions.size(); ++j) {
                const bool imaginary = (parts >> j & 1U) != 0;
                real.push_back(imaginary ? VectorXd(directions[j].imag())
                                         : VectorXd(directions[j].real()));
                factor *= imaginary ? Complex(0, 1) : 1;
            }
            if (std::ranges::none_of(real, [](const VectorXd& v) { return v.isZero(0); })) {
                sum += factor * (jets_ ? exactly(real) : by_differences(real));
            }
        }
        return sum;
    }

  private:
    VectorXd exactly(const std::vector<VectorXd>& directions) {
        const Index d = points_.rows();
        MatrixXd jet = MatrixXd::Zero(d, jet_columns);
        for (std::size_t j = 0; j < directions.size(); ++j) {
            jet.col(Index{1} << j) = directions[j];
        }
        for (const auto& point : points_.colwise()) {
            for (Index cell = d; cell < jet.size(); ++cell) {
                jets_->set_input(static_cast<int>(std::ssize(map_.inputs()) + cell - d), jet(cell));
            }
            jet = (*jets_)(point).reshaped(d, jet_columns);
        }
        return jet.col((Index{1} << directions.size()) - 1);
    }

    VectorXd by_differences(const std::vector<VectorXd>& directions) const {
        const double h = 1e-3 / static_cast<double>(points_.cols() * points_.cols());
        VectorXd sum = VectorXd::Zero(points_.rows());
        for (unsigned signs = 0; signs < 1U << directions.size(); ++signs) {
            VectorXd state = points_.col(0);
            double weight = 1;
            for (std::size_t j = 0; j < directions.size(); ++j) {
                const double step =
                    ((signs >> j & 1U) != 0 ? -h : h) / directions[j].cwiseQuotient(scale_).norm();
                state += step * directions[j];
                weight /= 2 * step;
            }
            for (Index k = 0; k < points_.cols(); ++k) {
                state = map_(state);
            }
            sum += weight * (state - points_.col(0));
        }
        return sum;
    }

    Map map_;
    MatrixXd points_;
    VectorXd scale_;
    std::unique_ptr<dynamics::Evaluator> jets_;
};

VectorXcd resolve(const MatrixXcd& matrix, Complex shift, const VectorXcd& right) {
    return (shift * MatrixXcd::Identity(matrix.rows(), matrix.cols()) - matrix)
        .partialPivLu()
        .solve(right);
}

/// By inverse iteration; of unit length, with its largest entry real and positive.
VectorXcd eigenvector(const MatrixXcd& matrix, Complex value) {
    VectorXcd vector =
        VectorXd::LinSpaced(matrix.rows(), 0.37, 1.13).array().sqrt().matrix().cast<Complex>();
    for (int iteration = 0; iteration < 3; ++iteration) {
        vector = resolve(matrix, value * (1 + 1e-9), vector).normalized();
    }
    Index largest = 0;
    vector.cwiseAbs().maxCoeff(&largest);
    return vector * (std::abs(vector(largest)) / vector(largest));
}

} // namespace

void add_normal_form(Event& event, const Shooting& shooting, const VectorXd& u, Complex critical,
                     const Execution& execution) {
    const int d = shooting.dimension();
    MatrixXcd a = MatrixXcd::Identity(d, d);
    for (Index k = 0; k < shooting.period(); ++k) {
        a = shooting.jacobian(k).cast<Complex>() * a;
    }
    const VectorXcd q = eigenvector(a, critical);
    const VectorXcd left = eigenvector(a.transpose(), critical);
    const Complex overlap = left.transpose() * q;
    const auto along = [&](const VectorXcd& v) { return Complex(left.transpose() * v) / overlap; };
    Forms form(shooting, u, execution);
    const VectorXcd square = form({q, q});
    if (event.kind == EventKind::Fold || event.kind == EventKind::Branch) {
        event.coefficient = along(square).real() / 2;
        return;
    }

    std::array<double, 3> terms{};
    bool resonant = std::abs(overlap) < 1e-6 && std::abs(std::abs(a.determinant()) - 1) < 1e-6;
    if (event.kind == EventKind::Flip) {
        terms = {along(form({q, q, q})).real() / 6,
                 along(form({q, resolve(a, 1, square)})).real() / 2, 0};
    } else {
        const VectorXcd conjugate = q.conjugate();
        const auto term = [&](const VectorXcd& v) {
            return (std::conj(critical) * along(v)).real() / 2;
        };
        terms = {term(form({q, q, conjugate})),
                 2 * term(form({q, resolve(a, 1, form({q, conjugate}))})),
                 term(form({conjugate, resolve(a, critical * critical, square)}))};
        resonant = std::abs(std::pow(critical, 3) - 1.0) < 1e-6 ||
                   std::abs(std::pow(critical, 4) - 1.0) < 1e-6;
    }
    event.coefficient = terms[0] + terms[1] + terms[2];
    // A callback's differences leave noise where the true forms are zero.
    const double size = q.cwiseAbs().cwiseQuotient(shooting.scale.head(d)).norm();
    const double noise = shooting.map().engine().model().opaque() ? 1e-4 * size * size : 0;
    const double cancelled = 1e-9 * (std::abs(terms[0]) + std::abs(terms[1]) + std::abs(terms[2]));
    if (resonant || !(std::abs(event.coefficient) > noise + cancelled)) {
        event.criticality = Criticality::Degenerate;
    } else {
        const bool soft = (event.coefficient > 0) == (event.kind == EventKind::Flip);
        event.criticality = soft ? Criticality::Supercritical : Criticality::Subcritical;
    }
}

} // namespace iterata::skeleton
