#include <charconv>
#include <cmath>
#include <unordered_map>

#include "ir/cfg.h"
#include "ir/constants.h"
#include "ir/text.h"
#include "ir/text_syntax.h"
#include "ir/value_map.h"

namespace hone {
namespace {

using std::string;
using std::to_string;

string spell(std::span<const Spelling> spellings, uint32_t value) {
  const auto found = std::ranges::find(spellings, value, &Spelling::value);
  return found != spellings.end() ? string(found->name) : to_string(value);
}

string quote(std::string_view text) {
  string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '\n') quoted += '\\';
    quoted += c == '\n' ? 'n' : c;
  }
  return quoted + '"';
}

void add_item(string& list, const string& item) { list.append(list.empty() ? "" : ", ").append(item); }

class Printer {
 public:
  explicit Printer(Module& m) : m_(m), label_of_(m) {}

  string run(bool with_preamble) {
    if (with_preamble) {
      globals_ += "version " + to_string(m_.version >> 16U) + "." + to_string(m_.version >> 8U & 0xFFU) + "\n";
      for (const Value v : m_.preamble) declare(v);
      for (const Value v : m_.sources) declare(v);
    }
    for (const Value v : m_.globals) {
      if (m_.has_flag(v, kInterned)) {
        text(v);
      } else if (!m_.is_erased(v)) {
        declare(v);
      }
    }
    string code;
    for (const Func fn : m_.functions) {
      if (!m_.is_erased(fn)) code += function(fn);
    }
    for (const EntryPoint& entry : m_.entry_points) {
      string list = to_string(entry.model) + ", " + label(entry.function) + ", " + quote(entry.name);
      for (const Value variable : entry.interface) {
        if (!m_.is_erased(variable)) add_item(list, label(variable));
      }
      code += "entry " + list + "\n";
    }
    for (const Value v : m_.execution_modes) code += instruction(v) + "\n";
    for (const Value v : m_.trailer) code += instruction(v) + "\n";
    return globals_ + code;
  }

 private:
  void declare(Value v) {
    const string line = instruction(v);  // may declare others first
    globals_ += line + "\n";
  }

  string label(Value v) {
    if (label_of_[v] == 0) {
      const bool is_block = m_.op(v) == OpLabel;
      const bool is_glsl = m_.op(v) == OpExtInstImport && ExtSet{m_.extra(v)} == ExtSet::Glsl;
      string name = is_glsl ? "glsl" : is_block ? "" : m_.annotations.text(m_.names(v));
      name.erase(std::ranges::find_if_not(name, is_name_character), name.end());
      if (name.empty() || (name[0] >= '0' && name[0] <= '9')) {
        name = to_string(is_block ? block_count_++ : value_count_++);
      } else {
        const string stem = name;
        while (name_counts_[name]++ != 0) name = stem + "." + to_string(name_counts_[stem]++ / 2);
      }
      labels_.push_back((is_block ? "^" : "%") + name);
      label_of_.set(v, static_cast<uint32_t>(labels_.size()));
    }
    return labels_[label_of_[v] - 1];
  }

  string scalar_constant(Value v) {
    const Type type = m_.type(v);
    const uint64_t bits = constant_bits(m_, v).value_or(0);
    const uint32_t width = bit_width(m_, type);
    if (is_int(m_, type)) {
      const string number = is_signed(m_, type) ? to_string(sign_extend(bits, width)) : to_string(bits);
      return width == 32 ? number + (is_signed(m_, type) ? "i" : "u") : text(type) + "(" + number + ")";
    }
    const auto number = std::bit_cast<float>(static_cast<uint32_t>(bits));
    if (width != 32 || !std::isfinite(number)) return text(type) + "(" + to_string(bits) + ")";
    std::array<char, 32> digits{};
    return string(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr) + "f";
  }

  // Plain types and constants are spelled out where they are used; empty for anything else.
  string inline_text(Value v) {
    if (!m_.has_flag(v, kInterned) || m_.decorations(v) != DecorationSet::None) return {};
    const auto number = [&](uint32_t i) { return to_string(m_.literal(v, i)); };
    const auto part = [&](uint32_t i) { return text(m_.operand(v, i)); };
    switch (m_.op(v)) {
      case OpTypeVoid: return "void";
      case OpTypeBool: return "bool";
      case OpTypeInt: return (m_.literal(v, 1) != 0 ? "i" : "u") + number(0);
      case OpTypeFloat: return m_.operand_count(v) == 1 ? "f" + number(0) : "";
      case OpTypeVector: return "vec" + number(1) + "<" + part(0) + ">";
      case OpTypeMatrix: return "mat" + number(1) + "<" + part(0) + ">";
      case OpTypeArray: return "array<" + operand_list(v) + ">";
      case OpTypePointer: return "ptr<" + spell(storage_spellings(), m_.literal(v, 0)) + ", " + part(1) + ">";
      case OpTypeStruct: return "{" + operand_list(v) + "}";
      case OpConstantTrue: return "true";
      case OpConstantFalse: return "false";
      case OpConstant: return scalar_constant(v);
      case OpConstantComposite: {
        const string type = text(m_.type(v));
        return type + "(" + operand_list(v) + ")";
      }
      case OpConstantNull: return "null<" + text(m_.type(v)) + ">";
      case OpUndef: return "undef<" + text(m_.type(v)) + ">";
      default: return {};
    }
  }

  string text(Value v) {
    if (label_of_[v] != 0) return label(v);
    string spelled = inline_text(v);
    if (!spelled.empty()) return spelled;
    spelled = label(v);
    if (m_.has_flag(v, kForwardPointer)) globals_ += "forward " + spelled + ", " + to_string(m_.literal(v, 0)) + "\n";
    if (m_.has_flag(v, kInterned) || (!m_.type(v) && is_type_op(m_.op(v)))) declare(v);
    return spelled;
  }

  string operand_list(Value v) {
    string list;
    for (uint32_t i = 0; i < m_.operand_count(v); ++i) {
      const Operand operand = m_.raw_operand(v, i);
      if (i == string_position(m_.op(v))) {
        add_item(list, quote(m_.string_operand(v, i)));
        break;
      }
      if (operand.kind == Operand::Kind::Weak) {
        const Value target = m_.resolve(operand.value());
        add_item(list, m_.is_erased(target) ? "~gone" : "~" + text(target));
      } else {
        add_item(list, operand.kind == Operand::Kind::Id ? text(operand.value()) : to_string(operand.word));
      }
    }
    return list;
  }

  string marks(Value v) {
    string all;
    for (const Annotation decoration : m_.annotations.of(m_.decorations(v))) {
      string arguments;
      if (decoration.op() == OpDecorateString || decoration.op() == OpMemberDecorateString) {
        arguments = quote(decode_string(decoration.arguments()));
      } else {
        for (const uint32_t word : decoration.arguments()) {
          add_item(arguments, decoration.takes_ids() ? text(m_.resolve({word})) : to_string(word));
        }
      }
      all += " !" + (decoration.on_member() ? to_string(decoration.member()) + ":" : "") +
             spell(decoration_spellings(), decoration.decoration()) + (arguments.empty() ? "" : "(" + arguments + ")");
    }
    for (const Annotation name : m_.annotations.of(m_.names(v))) {
      if (name.on_member()) all += " !" + to_string(name.member()) + ":" + quote(decode_string(name.body()));
    }
    return all + (m_.has_flag(v, kInBounds) ? " !inbounds" : "") + (m_.has_flag(v, kConstantTable) ? " !table" : "");
  }

  string instruction(Value v) {
    const Op op = m_.op(v);
    string line;
    if (m_.type(v) || m_.has_flag(v, kUntypedResult) || is_type_op(op)) {
      line = label(v);
      const bool looks_ahead = op == OpFunctionCall && !printed_functions_.contains(m_.operand(v, 0));
      if (m_.type(v) && (looks_ahead || m_.type(v) != implied_type(m_, op, m_.operands(v))))
        line += ": " + text(m_.type(v));
      line += " = ";
    }
    line += op_name(op);
    // A variable's storage class is in its type.
    const string operands = op != OpVariable ? operand_list(v) : m_.operand_count(v) > 1 ? text(m_.operand(v, 1)) : "";
    if (!operands.empty()) line += " " + operands;
    return line + marks(v);
  }

  string function(Func fn) {
    printed_functions_.insert(fn);
    string out = "func " + label(fn);
    string parameters;
    for (const Value parameter : m_.body(fn).parameters) {
      string item = label(parameter) + ": ";
      item += text(m_.type(parameter));
      add_item(parameters, item + marks(parameter));
    }
    out += "(" + parameters + ")";
    if (!is_void(m_, m_.type(fn))) out += " -> " + text(m_.type(fn));
    if (m_.literal(fn, 0) != 0) out += " control " + to_string(m_.literal(fn, 0));
    out += marks(fn);
    if (!m_.is_defined(fn)) return out + "\n";
    out += " {\n";
    for (const Value local : m_.locals(fn)) out += "  " + instruction(local) + "\n";
    const auto blocks = cfg_of(m_, fn).blocks();
    for (const Block block : blocks) {
      if (blocks.size() > 1) label(block);
    }
    for (const Block block : blocks) {
      if (blocks.size() > 1) out += label(block) + ":";
      if (is_header(m_, block)) out += (is_loop_header(m_, block) ? " loop " : " selection ") + operand_list(block);
      if (blocks.size() > 1) out += "\n";
      for (const Value inst : m_.insts(block)) {
        out += "  " + instruction(inst);
        if (const Value line = m_.source(m_.location(inst)).line) out += "  ; line " + to_string(m_.literal(line, 1));
        out += "\n";
      }
    }
    return out + "}\n";
  }

  Module& m_;
  string globals_;
  ValueMap<uint32_t> label_of_;  // one more than the index
  std::vector<string> labels_;
  ValueSet printed_functions_{m_};
  std::unordered_map<string, uint32_t> name_counts_;
  uint32_t value_count_ = 0;
  uint32_t block_count_ = 0;
};

}  // namespace

std::string print_ir(Module& m, bool with_preamble) { return Printer(m).run(with_preamble); }

}  // namespace hone
