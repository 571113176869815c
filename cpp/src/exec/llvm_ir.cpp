#include "exec/llvm_ir.hpp"

#include <algorithm>
#include <bit>

#include <iomanip>
#include <map>
#include <sstream>
#include <utility>

namespace iterata::exec {
namespace {

using expr::Op;
using std::string;
using std::to_string;

template <class... Parts> string join(const Parts&... parts) {
    string text;
    ((text += parts), ...);
    return text;
}

/// One vector of one row. A comparison also keeps its mask, so that a choice on it needs no test.
struct Value {
    string number;
    string mask = {};
};
using Row = std::vector<Value>; // one for each vector in flight

class Emitter {
  public:
    Emitter(const Program& program, int width)
        : program_(&program), width_(width), size_(width == 1 ? 1 : simd().size),
          vectors_(vectors_in_flight(program, width)), real_(type_of("double")),
          whole_(type_of("i64")), mask_(type_of("i1")),
          suffix_(size_ == 1 ? ".f64" : join(".v", to_string(size_), "f64")) {}

    string module() && {
        for (const int row : program_->carried) {
            read(row);
        }
        const Carried initial = carried();
        emit(program_->setup);
        const string setup = std::exchange(body_, {});

        const Carried at_step = rename_carried("step");
        emit(program_->step);
        const string step = std::exchange(body_, {});
        const Carried after_step = carried();

        emit(program_->block_end);
        const string block_end = std::exchange(body_, {});
        const Carried after_block = carried();
        for (const int row : program_->carried) {
            store("%group", row, rows_[row]);
        }
        const string stores = std::exchange(body_, {});

        const Carried at_block = rename_carried("block");
        const string lanes = to_string(size_ * vectors_);
        return join(declarations(),
                    "define void @kernel(ptr noalias %rows, i64 %lanes, i64 %steps, i64 %length, "
                    "ptr noalias %record, ptr noalias %math) #0 {\n"
                    "entry:\n"
                    "%buffer = alloca double, i64 ",
                    to_string(4 * size_ * vectors_),
                    ", align 64\n"
                    "br label %setup\n"
                    "setup:\n"
                    "%lane = phi i64 [0, %entry], [%lane.next, %finish]\n"
                    "%group = getelementptr double, ptr %rows, i64 %lane\n"
                    "%tape.first = getelementptr double, ptr %record, i64 %lane\n",
                    loads_, setup,
                    "br label %block\n"
                    "block:\n"
                    "%left = phi i64 [%steps, %setup], [%left.next, %block.end]\n"
                    "%tape.block = phi ptr [%tape.first, %setup], [%tape.next, %block.end]\n",
                    phis(at_block, initial, "%setup", after_block, "%block.end"),
                    "%short = icmp slt i64 %left, %length\n"
                    "%count = select i1 %short, i64 %left, i64 %length\n"
                    "br label %step\n"
                    "step:\n"
                    "%i = phi i64 [%count, %block], [%i.next, %step]\n"
                    "%tape = phi ptr [%tape.block, %block], [%tape.next, %step]\n",
                    phis(at_step, at_block, "%block", after_step, "%step"), step,
                    "%tape.next = getelementptr double, ptr %tape, i64 ",
                    to_string(std::int64_t{program_->recorded} * width_),
                    "\n"
                    "%i.next = add i64 %i, -1\n"
                    "%block.done = icmp eq i64 %i.next, 0\n"
                    "br i1 %block.done, label %block.end, label %step\n"
                    "block.end:\n",
                    block_end,
                    "%left.next = sub i64 %left, %count\n"
                    "%steps.done = icmp eq i64 %left.next, 0\n"
                    "br i1 %steps.done, label %finish, label %block\n"
                    "finish:\n",
                    stores, "%lane.next = add i64 %lane, ", lanes,
                    "\n"
                    "%lanes.done = icmp sge i64 %lane.next, %lanes\n"
                    "br i1 %lanes.done, label %exit, label %setup\n"
                    "exit:\n"
                    "ret void\n"
                    "}\n"
                    "attributes #0 = { nounwind \"min-legal-vector-width\"=\"512\" "
                    "\"prefer-vector-width\"=\"512\" }\n");
    }

  private:
    using Carried = std::vector<string>;

    [[nodiscard]] string type_of(const string& element) const {
        return size_ == 1 ? element : join("<", to_string(size_), " x ", element, ">");
    }

    [[nodiscard]] string splat(const string& element, const string& literal) const {
        string list = literal;
        for (int i = 1; i < size_; ++i) {
            list += join(", ", element, " ", literal);
        }
        return size_ == 1 ? literal : join("<", element, " ", list, ">");
    }

    [[nodiscard]] string real(double value) const {
        std::ostringstream literal;
        literal.imbue(std::locale::classic());
        literal << "0x" << std::hex << std::setw(16) << std::setfill('0')
                << std::bit_cast<std::uint64_t>(value);
        return splat("double", literal.str());
    }

    [[nodiscard]] string whole(std::int64_t value) const { return splat("i64", to_string(value)); }

    [[nodiscard]] string declarations() const {
        string text;
        for (const char* name : {"fabs", "sqrt", "floor", "nearbyint"}) {
            text += join("declare ", real_, " @llvm.", name, suffix_, "(", real_, ")\n");
        }
        return text;
    }

    template <class... Parts> string define(const Parts&... parts) {
        string name = "%v" + to_string(names_++);
        body_ += join(name, " = ", parts..., "\n");
        return name;
    }

    string address(const string& base, std::int64_t offset) {
        return define("getelementptr double, ptr ", base, ", i64 ", to_string(offset));
    }

    Row load(const string& base, std::int64_t offset) {
        Row row;
        for (std::int64_t v = 0; v < vectors_; ++v) {
            row.push_back(
                {define("load ", real_, ", ptr ", address(base, offset + v * size_), ", align 8")});
        }
        return row;
    }

    void store_at(const string& base, std::int64_t offset, const Row& row) {
        for (std::int64_t v = 0; v < vectors_; ++v) {
            const string target = address(base, offset + v * size_);
            body_ += join("store ", real_, " ", row[v].number, ", ptr ", target, ", align 8\n");
        }
    }

    void store(const string& base, std::int64_t index, const Row& row) {
        store_at(base, index * width_, row);
    }

    /// The row's present value, loaded before the loops if this is its first use.
    const Row& read(int row) {
        if (!rows_.contains(row)) {
            std::swap(body_, loads_);
            rows_[row] = load("%group", std::int64_t{row} * width_);
            std::swap(body_, loads_);
        }
        return rows_[row];
    }

    Carried carried() {
        Carried names;
        for (const int row : program_->carried) {
            for (const Value& value : rows_[row]) {
                names.push_back(value.number);
            }
        }
        return names;
    }

    Carried rename_carried(const string& label) {
        int count = 0;
        for (const int row : program_->carried) {
            for (Value& value : rows_[row]) {
                value = {join("%", label, ".", to_string(count++))};
            }
        }
        return carried();
    }

    [[nodiscard]] string phis(const Carried& names, const Carried& first, const string& from,
                              const Carried& later, const string& latch) const {
        string text;
        for (std::size_t i = 0; i < names.size(); ++i) {
            text += join(names[i], " = phi ", real_, " [", first[i], ", ", from, "], [", later[i],
                         ", ", latch, "]\n");
        }
        return text;
    }

    void emit(const std::vector<Instruction>& code) {
        for (const Instruction& instruction : code) {
            if (instruction.op == Op::Constant) {
                rows_[instruction.out] = Row(vectors_, {real(program_->constants[instruction.a])});
            } else if (instruction.op == Op::Record) {
                store("%tape", instruction.out, read(instruction.a));
            } else if (expr::is_math(instruction.op)) {
                call_math(instruction);
            } else {
                const int arity = expr::arity(instruction.op);
                const Row& a = read(instruction.a);
                const Row& b = arity > 1 ? read(instruction.b) : a;
                const Row& c = arity > 2 ? read(instruction.c) : a;
                Row result;
                for (int v = 0; v < vectors_; ++v) {
                    result.push_back(operate(instruction.op, a[v], b[v], c[v]));
                }
                rows_[instruction.out] = std::move(result);
            }
        }
    }

    void call_math(const Instruction& instruction) {
        const Row& a = read(instruction.a);
        const Row& b = expr::arity(instruction.op) == 2 ? read(instruction.b) : a;
        const string entry = define("getelementptr ptr, ptr %math, i64 ",
                                    to_string(static_cast<int>(instruction.op)));
        const string function = define("load ptr, ptr ", entry);
        const auto [first, second] =
            size_ == 1 ? call_single(function, a, b) : call_lanes(function, a, b);
        rows_[instruction.out] = first;
        if (instruction.op == Op::Sin) {
            rows_[instruction.c] = second;
        }
    }

    std::pair<Row, Row> call_single(const string& function, const Row& a, const Row& b) {
        const string pair = define("call {double, double} ", function, "(double ", a[0].number,
                                   ", double ", b[0].number, ")");
        return {{{define("extractvalue {double, double} ", pair, ", 0")}},
                {{define("extractvalue {double, double} ", pair, ", 1")}}};
    }

    std::pair<Row, Row> call_lanes(const string& function, const Row& a, const Row& b) {
        const std::int64_t lanes = std::int64_t{size_} * vectors_;
        store_at("%buffer", 0, a);
        if (&b != &a) {
            store_at("%buffer", lanes, b);
        }
        string arguments;
        for (const int part : {0, &b == &a ? 0 : 1, 2, 3}) {
            arguments += join("ptr ", address("%buffer", part * lanes), ", ");
        }
        body_ += join("call void ", function, "(", arguments, "i64 ", to_string(lanes), ")\n");
        return {load("%buffer", 2 * lanes), load("%buffer", 3 * lanes)};
    }

    string binary(const char* name, const string& type, const string& a, const string& b) {
        return define(name, " ", type, " ", a, ", ", b);
    }
    string intrinsic(const char* name, const string& a) {
        return define("call ", real_, " @llvm.", name, suffix_, "(", real_, " ", a, ")");
    }
    string choose(const string& mask, const string& yes, const string& no) {
        return define("select ", mask_, " ", mask, ", ", real_, " ", yes, ", ", real_, " ", no);
    }
    Value boolean(const string& mask) { return {choose(mask, real(1), real(0)), mask}; }
    string mask_of(const Value& value) {
        return value.mask.empty() ? binary("fcmp une", real_, value.number, real(0)) : value.mask;
    }
    string exponent_bits(const string& a) {
        const string bits = define("bitcast ", real_, " ", a, " to ", whole_);
        return binary("and", whole_, bits, whole(0x7FFLL << 52));
    }
    string from_bits(const string& bits) {
        return define("bitcast ", whole_, " ", bits, " to ", real_);
    }

    Value operate(Op op, const Value& first, const Value& second, const Value& third) {
        const string& a = first.number;
        const string& b = second.number;
        switch (op) {
        case Op::Add: return {binary("fadd", real_, a, b)};
        case Op::Subtract: return {binary("fsub", real_, a, b)};
        case Op::Multiply: return {binary("fmul", real_, a, b)};
        case Op::Divide: return {binary("fdiv", real_, a, b)};
        case Op::Negate: return {define("fneg ", real_, " ", a)};
        case Op::Abs: return {intrinsic("fabs", a)};
        case Op::Sqrt: return {intrinsic("sqrt", a)};
        case Op::Floor: return {intrinsic("floor", a)};
        case Op::Round: return {intrinsic("nearbyint", a)};
        case Op::Min: return {choose(binary("fcmp olt", real_, b, a), b, a)};
        case Op::Max: return {choose(binary("fcmp olt", real_, a, b), b, a)};
        case Op::Less: return boolean(binary("fcmp olt", real_, a, b));
        case Op::LessEqual: return boolean(binary("fcmp ole", real_, a, b));
        case Op::Equal: return boolean(binary("fcmp oeq", real_, a, b));
        case Op::NotEqual: return boolean(binary("fcmp une", real_, a, b));
        case Op::And:
        case Op::Or: {
            const string left = mask_of(first);
            return boolean(binary(op == Op::And ? "and" : "or", mask_, left, mask_of(second)));
        }
        case Op::Select: return {choose(mask_of(first), b, third.number)};
        case Op::Exponent: {
            const string field = binary("lshr", whole_, exponent_bits(a), whole(52));
            const string placed = from_bits(binary("or", whole_, field, whole(0x433LL << 52)));
            return {binary("fsub", real_, placed, real(0x1p52 + 1023))};
        }
        case Op::Unscale:
            return {from_bits(binary("sub", whole_, whole(0x7FELL << 52), exponent_bits(a)))};
        default: return first;
        }
    }

    const Program* program_;
    int width_;
    int size_;
    int vectors_;
    string real_;
    string whole_;
    string mask_;
    string suffix_;
    std::map<int, Row> rows_;
    string loads_;
    string body_;
    int names_ = 0;
};

} // namespace

int vectors_in_flight(const Program& program, int width) {
    if (width == 1) {
        return 1;
    }

    // Enough independent work to hide the latency of a step, but no more than the registers hold.
    // A call spills them all anyway, and is cheaper over more lanes.
    const bool calls = std::ranges::any_of(program.step, expr::is_math, &Instruction::op);
    const auto carried = std::ranges::count_if(program.step, [](const Instruction& instruction) {
        return instruction.out >= 0 && instruction.op != Op::Record;
    });
    int vectors = carried <= 6 || calls ? 4 : 2;
    vectors = carried <= 3 ? 8 : vectors;
    vectors = program.step.size() > 400 ? 1 : vectors;
    return std::min(vectors, width / simd().size);
}

string emit_llvm_ir(const Program& program, int width) { return Emitter(program, width).module(); }

} // namespace iterata::exec
