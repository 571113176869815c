#include "iterata/catalogue.hpp"

#include "dynamics/checks.hpp"
#include "expr/model.hpp"

#include <cmath>
#include <numbers>

namespace iterata {
namespace {

constexpr const char* host_parasitoid_paper =
    "Salih, Al-Saidi, Malik and Obaiys (2024), on the host-parasitoid model as an activation";
constexpr const char* piecewise_paper = "Vismaya, Nair and Muni (2024), arXiv:2406.17001";

std::string host_parasitoid(const std::string& escape) {
    return "F = " + escape + "\nH' = s1*H*F\nP' = s2*H*(1 - F)";
}

// clang-format off
std::vector<CatalogueEntry> classics() {
    return {
        {"logistic", "The logistic map, in its chaotic range.", "May (1976)",
         Regime::Chaotic, "x' = r*x*(1 - x)", {{"r", 3.9}}, {0.3}},
        {"henon", "The Hénon map, on its chaotic attractor.", "Hénon (1976)",
         Regime::Chaotic, "x' = 1 - a*x^2 + y\ny' = b*x", {{"a", 1.4}, {"b", 0.3}}, {0.1, 0.1}},
        {"ikeda", "Light in a ring cavity, on a chaotic attractor.",
         "Ikeda (1979); Hammel, Jones and Moloney (1985)", Regime::Chaotic,
         "t = 0.4 - 6/(1 + x^2 + y^2)\nx' = 1 + u*(x*cos(t) - y*sin(t))\ny' = u*(x*sin(t) + y*cos(t))",
         {{"u", 0.9}}, {0.1, 0.1}},
        {"standard", "The kicked rotor, started in its chaotic sea.", "Chirikov (1979)",
         Regime::Chaotic, "theta' = mod(theta + p', 2*pi)\np' = mod(p + K*sin(theta), 2*pi)",
         {{"K", 1.5}}, {0.1, 0.1}},
        {"circle", "The sine circle map, quasiperiodic between its tongues.", "Arnold (1961)",
         Regime::Quasiperiodic, "theta' = mod(theta + Omega - K/(2*pi)*sin(2*pi*theta), 1)",
         {{"Omega", 0.61}, {"K", 0.8}}, {0.1}},
        {"cat", "The cat map of the torus, chaotic everywhere.", "Arnold and Avez (1968)",
         Regime::Chaotic, "x' = mod(2*x + y, 1)\ny' = mod(x + y, 1)", {}, {0.1234567, 0.7654321}},
        {"rulkov", "A neuron that fires in chaotic bursts.", "Rulkov (2001)",
         Regime::Chaotic, "x' = alpha/(1 + x^2) + y\ny' = y - sigma*x - beta",
         {{"alpha", 4.3}, {"sigma", 0.001}, {"beta", 0.001}}, {-1, -2.9}},
        {"tinkerbell", "The Tinkerbell map, on its chaotic attractor.", "Nusse and Yorke (1997)",
         Regime::Chaotic, "x' = x^2 - y^2 + a*x + b*y\ny' = 2*x*y + c*x + d*y",
         {{"a", 0.9}, {"b", -0.6013}, {"c", 2}, {"d", 0.5}}, {-0.72, -0.64}},
        {"folded_towel", "The folded towel, hyperchaotic with two positive exponents.", "Rössler (1979)",
         Regime::Hyperchaotic,
         "x' = a*x*(1 - x) - 0.05*(y + 0.35)*(1 - 2*z)\n"
         "y' = 0.1*((y + 0.35)*(1 - 2*z) - 1)*(1 - 1.9*x)\n"
         "z' = 3.78*z*(1 - z) + b*y",
         {{"a", 3.8}, {"b", 0.2}}, {0.085, -0.121, 0.075}},
        logistic_lattice(10),
    };
}

std::vector<CatalogueEntry> populations() {
    return {
        {"hassell", "One species with strong competition; chaotic.",
         "Hassell (1975); " + std::string(host_parasitoid_paper), Regime::Chaotic,
         "x' = s*x/(1 + phi*x)^mu", {{"s", 100}, {"phi", 1}, {"mu", 8}}, {0.5}},
        {"ricker", "One species with growth rate r and carrying capacity K; chaotic.",
         "Ricker (1954); May (1976)", Regime::Chaotic,
         "x' = x*exp(r*(1 - x/K))", {{"r", 3}, {"K", 1}}, {0.5}},
        {"ricker_s", "The Ricker map with s = exp(r) and phi = r/K; chaotic.",
         "Ricker (1954); " + std::string(host_parasitoid_paper), Regime::Chaotic,
         "x' = s*x*exp(-phi*x)", {{"s", 20}, {"phi", 1}}, {0.5}},
        {"bellows", "One species with a power in its crowding; chaotic.",
         "Bellows (1981); " + std::string(host_parasitoid_paper), Regime::Chaotic,
         "x' = s*x*exp(-phi*x^mu)", {{"s", 10}, {"phi", 1}, {"mu", 1.5}}, {0.5}},
        {"delayed_logistic", "Logistic growth with a delay; quasiperiodic past r = 2.",
         "Maynard Smith (1968)", Regime::Quasiperiodic,
         "x' = r*x*(1 - y)\ny' = x", {{"r", 2.1}}, {0.3, 0.2}},
        {"nicholson_bailey",
         "Host and parasitoid. With no crowding (K huge) their swings grow until both die out; "
         "with this K they are quasiperiodic.",
         "Nicholson and Bailey (1935), with Beverton-Holt crowding", Regime::Quasiperiodic,
         "H' = R*H*exp(-a*P)/(1 + H/K)\nP' = -c*H*expm1(-a*P)",
         {{"R", 2}, {"a", 0.05}, {"c", 1}, {"K", 100}}, {25, 10}},
        {"beddington", "Host and parasitoid with Ricker crowding; chaotic.",
         "Beddington, Free and Lawton (1975)", Regime::Chaotic,
         "H' = H*exp(r*(1 - H/K) - a*P)\nP' = -c*H*expm1(-a*P)",
         {{"r", 2.75}, {"K", 24}, {"a", 0.2}, {"c", 1}}, {12, 5}},
        {"lpa", "Larvae, pupae and adults of the flour beetle, in the chaotic treatment.",
         "Costantino, Desharnais, Cushing and Dennis (1997)", Regime::Chaotic,
         "L' = b*A*exp(-cel*L - cea*A)\nP' = (1 - mul)*L\nA' = P*exp(-cpa*A) + (1 - mua)*A",
         {{"b", 6.598}, {"cel", 0.01209}, {"cea", 0.01155}, {"cpa", 0.35}, {"mul", 0.2055}, {"mua", 0.96}},
         {250, 5, 100}},
    };
}

std::vector<CatalogueEntry> parasitoids() {
    return {
        {"hp_exp", "Host and parasitoid with exponential escape; quasiperiodic past s1 = 4.92.",
         host_parasitoid_paper, Regime::Quasiperiodic, host_parasitoid("exp(-phi*P^mu)"),
         {{"s1", 5.2}, {"s2", 1}, {"phi", 1}, {"mu", 0.5}}, {3, 2.5}},
        {"hp_power", "Host and parasitoid with power-law escape; a stable fixed point for mu < 1.",
         host_parasitoid_paper, Regime::Periodic, host_parasitoid("(1 + phi*P)^(-mu)"),
         {{"s1", 2}, {"s2", 1}, {"phi", 1}, {"mu", 0.8}}, {1, 0.5}},
        {"hp_tanh",
         "Host and parasitoid with tanh escape. They cannot coexist stably: both die out, to the "
         "fixed point at the origin.",
         host_parasitoid_paper, Regime::Periodic, host_parasitoid("tanh(P)"),
         {{"s1", 2}, {"s2", 1}}, {1.09, 0.55}},
        {"hpm", "Host and parasitoid with arctan escape, in a narrow chaotic window; H and P go negative.",
         host_parasitoid_paper, Regime::Chaotic, host_parasitoid("atan(P)"),
         {{"s1", 1.035}, {"s2", 1}}, {5.8, 0.5}},
        {"hpm_delta", "The increments of hpm, iterated as a map; chaotic, and H and P go negative.",
         host_parasitoid_paper, Regime::Chaotic,
         "H' = s1*H*atan(P) - H\nP' = s2*H*(1 - atan(P)) - P", {{"s1", 4.4}, {"s2", 1}}, {0.3, 0.1}},
    };
}

std::vector<CatalogueEntry> piecewise() {
    return {
        {"nf1", "The 1-D border-collision normal form with a jump; periodic, adding periods along mu.",
         piecewise_paper, Regime::Periodic, "x' = a*x + mu if x < 0 else b*x + mu + l",
         {{"a", 0.5}, {"b", 0.5}, {"l", -0.1}, {"mu", 0.03}}, {0.1}},
        {"nf2", "The 2-D border-collision normal form; chaotic.",
         "Nusse and Yorke (1992); " + std::string(piecewise_paper), Regime::Chaotic,
         "x' = (tL if x <= 0 else tR)*x + y + mu\ny' = -(dL if x <= 0 else dR)*x",
         {{"tL", 0}, {"tR", 0.8}, {"dL", 2}, {"dR", -0.2}, {"mu", -1}}, {0, 0}},
        {"nf3", "The 3-D border-collision normal form; hyperchaotic.", piecewise_paper, Regime::Hyperchaotic,
         "x' = (tl if x <= 0 else tr)*x + y + mu\ny' = -(sl if x <= 0 else sr)*x + z\n"
         "z' = (dl if x <= 0 else dr)*x",
         {{"tl", -0.5}, {"sl", 0.95}, {"dl", 0.2}, {"tr", 0.8}, {"sr", -0.6}, {"dr", -1.01}, {"mu", 0.1}},
         {0.1, 0.1, 0.1}},
        {"tent", "The tent map; chaotic for mu above 1, with exponent ln mu.", piecewise_paper,
         Regime::Chaotic, "x' = mu*x if x < 0.5 else mu*(1 - x)", {{"mu", 1.5}}, {0.1}},
        {"lozi", "The Lozi map, on its chaotic attractor.", "Lozi (1978); " + std::string(piecewise_paper),
         Regime::Chaotic, "x' = 1 - a*abs(x) + y\ny' = b*x", {{"a", 1.7}, {"b", 0.5}}, {0, 0}},
    };
}
// clang-format on

} // namespace

Map CatalogueEntry::map() const { return Map::parse(equations, parameters, start).with_name(name); }

CatalogueEntry logistic_lattice(int sites) {
    dynamics::require_range("sites", sites, 1, expr::max_variables);
    CatalogueEntry entry{
        .name = "lattice",
        .description = "A ring of diffusively coupled logistic maps; hyperchaotic.",
        .source = "Kaneko (1984)",
        .regime = sites == 1 ? Regime::Chaotic : Regime::Hyperchaotic,
        .equations = "f(u) = r*u*(1 - u)",
        .parameters = {{"r", 3.99}, {"eps", 0.1}},
        .start = {},
    };
    const auto site = [&](int i) { return "x" + std::to_string((i + sites) % sites); };
    for (int i = 0; i < sites; ++i) {
        entry.equations += "\n" + site(i) + "' = (1 - eps)*f(" + site(i) + ") + eps/2*(f(" +
                           site(i - 1) + ") + f(" + site(i + 1) + "))";
        // An irregular start, since a symmetric one would stay symmetric.
        entry.start.push_back(0.1 +
                              0.8 * std::fmod((i + 1.0) * (i + 1.0) * std::numbers::phi, 1.0));
    }
    return entry;
}

const std::vector<CatalogueEntry>& catalogue() {
    static const std::vector<CatalogueEntry> entries = [] {
        std::vector<CatalogueEntry> all;
        for (const auto& group : {classics(), populations(), parasitoids(), piecewise()}) {
            all.insert(all.end(), group.begin(), group.end());
        }
        return all;
    }();
    return entries;
}

Map catalogue_map(std::string_view name) {
    std::string names;
    for (const CatalogueEntry& entry : catalogue()) {
        if (entry.name == name) {
            return entry.map();
        }
        names += (names.empty() ? "" : ", ") + entry.name;
    }
    throw std::invalid_argument("the catalogue has no map '" + std::string(name) + "'; it has " +
                                names);
}

} // namespace iterata
