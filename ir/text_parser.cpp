#include <charconv>
#include <unordered_map>

#include "ir/constants.h"
#include "ir/declarations.h"
#include "ir/errors.h"
#include "ir/features.h"
#include "ir/text.h"
#include "ir/text_syntax.h"

namespace hone {
namespace {

using std::string;
using std::string_view;

std::optional<Op> opcode_named(string_view name) {
  static const auto kOpcodes = [] {
    std::unordered_map<string_view, Op> opcodes;
    for (Op op = 1; op <= OpDebugValue; ++op) opcodes.emplace(op_name(op), op);
    opcodes.erase("unknown");
    return opcodes;
  }();
  const auto found = kOpcodes.find(name);
  return found != kOpcodes.end() ? std::optional(found->second) : std::nullopt;
}

template <class T>
std::optional<T> to_number(string_view text) {
  T number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

class Parser {
 public:
  explicit Parser(Module& m) : m_(m) {}

  void run(string_view text) {
    while (!text.empty()) {
      const size_t end = std::min(text.find('\n'), text.size());
      line_ = text.substr(0, end);
      text.remove_prefix(std::min(end + 1, text.size()));
      ++line_number_;
      if (peek() != '\0') statement();
      if (peek() != '\0') fail("unexpected '" + string(line_) + "'");
    }
    if (function_) fail("a function is not closed");
    for (const auto& [name, value] : values_) {
      if (m_.is_erased(value)) fail(name + " is never defined");
    }
    for (const EntryPoint& entry : m_.entry_points) {
      if (m_.op(entry.function) != OpFunction) fail("an entry point names no function");
      m_.body(entry.function).is_entry_point = true;
    }
  }

  uint32_t line_number() const { return line_number_; }

 private:
  struct Marks {
    WordBuffer decorations, member_names;
    bool in_bounds = false, table = false;
  };

  [[noreturn]] static void fail(const string& message) { throw InputError(message); }

  char peek() {
    while (!line_.empty() && (line_[0] == ' ' || line_[0] == '\t' || line_[0] == '\r')) line_.remove_prefix(1);
    return line_.empty() || line_[0] == ';' ? '\0' : line_[0];
  }
  bool accept(string_view token) {
    if (peek() == '\0' || !line_.starts_with(token)) return false;
    line_.remove_prefix(token.size());
    return true;
  }
  void expect(string_view token) {
    if (!accept(token)) fail("expected '" + string(token) + "'");
  }
  string_view word() {
    size_t length = peek() == '%' || peek() == '^' ? 1 : 0;
    while (length < line_.size() && (is_name_character(line_[length]) || line_[length] == '-' || line_[length] == '+'))
      ++length;
    if (length == 0) fail("expected a name or number");
    const string_view found = line_.substr(0, length);
    line_.remove_prefix(length);
    return found;
  }
  static uint32_t number(string_view text) {
    const auto parsed = to_number<uint32_t>(text);
    if (!parsed) fail("'" + string(text) + "' is not a number");
    return *parsed;
  }
  static uint32_t spelled(std::span<const Spelling> spellings, string_view name) {
    const auto found = std::ranges::find(spellings, name, &Spelling::name);
    return found != spellings.end() ? found->value : number(name);
  }
  string quoted() {
    expect("\"");
    string text;
    for (; !line_.empty() && line_[0] != '"'; line_.remove_prefix(1)) {
      const bool escaped = line_[0] == '\\' && line_.size() > 1;
      if (escaped) line_.remove_prefix(1);
      text += escaped && line_[0] == 'n' ? '\n' : line_[0];
    }
    expect("\"");
    return text;
  }

  Value named(string_view name) {
    Value& value = values_[string(name)];
    if (!value) value = m_.reserve();
    return value;
  }
  Type type() {
    const Value found = value();
    if (!is_type(m_, found)) fail("expected a type");
    return Type(found);
  }
  Type type_in_brackets() {
    expect("<");
    const Type inner = type();
    expect(">");
    return inner;
  }

  Value spelled_out(string_view name) {
    if (name == "void") return void_type(m_);
    if (name == "bool") return bool_type(m_);
    if (name == "true" || name == "false") return make_bool(m_, name == "true");
    if (name == "null" || name == "undef")
      return m_.intern(name == "null" ? OpConstantNull : OpUndef, type_in_brackets(), {});
    if (name.starts_with("vec")) return vector_type(m_, type_in_brackets(), number(name.substr(3)));
    if (name.starts_with("mat")) return m_.intern(OpTypeMatrix, {}, {type_in_brackets(), lit(number(name.substr(3)))});
    if (name == "array" || name == "ptr") {
      expect("<");
      const Operand first = name == "ptr" ? lit(spelled(storage_spellings(), word())) : value();
      expect(",");
      const Value second = value();
      expect(">");
      return m_.intern(name == "ptr" ? OpTypePointer : OpTypeArray, {}, {first, second});
    }
    if (name[0] == 'i' || name[0] == 'u') return int_type(m_, number(name.substr(1)), name[0] == 'i');
    if (name[0] == 'f') return m_.intern(OpTypeFloat, {}, {lit(number(name.substr(1)))});
    const string_view digits = name.substr(0, name.size() - 1);
    if (const auto real = to_number<float>(digits); real && name.back() == 'f') {
      return make_constant(m_, Type(spelled_out("f32")), std::bit_cast<uint32_t>(*real));
    }
    if (name.back() != 'i' && name.back() != 'u') fail("'" + string(name) + "' is not a type or constant");
    return make_constant(m_, int_type(m_, 32, name.back() == 'i'), bits(digits));
  }

  static uint64_t bits(string_view digits) {
    if (const auto positive = to_number<uint64_t>(digits)) return *positive;
    const auto negative = to_number<int64_t>(digits);
    if (!negative) fail("'" + string(digits) + "' is not an integer");
    return static_cast<uint64_t>(*negative);
  }

  // Followed by parentheses, a type makes a constant.
  Value with_arguments(Value head) {
    if (!line_.starts_with('(') || !is_type_op(m_.op(head))) return head;
    expect("(");
    const Type type(head);
    if (is_scalar(m_, type) && bit_width(m_, type) > 64) fail("a constant is wider than 64 bits");
    const Value constant =
        is_scalar(m_, type) ? make_constant(m_, type, bits(word())) : m_.intern(OpConstantComposite, type, operands());
    expect(")");
    return constant;
  }

  Value value() {
    if (++nesting_ > kDeepestType) fail("brackets are nested too deeply");
    const Value found = type_or_constant();
    --nesting_;
    return found;
  }

  Value type_or_constant() {
    if (accept("{")) {
      const Type tuple = tuple_type(m_, operands());
      expect("}");
      return with_arguments(tuple);
    }
    const string_view name = word();
    return with_arguments(name[0] == '%' || name[0] == '^' ? named(name) : spelled_out(name));
  }

  Operands operands() {
    Operands list;
    if (peek() == '\0' || peek() == '!' || peek() == '}' || peek() == ')') return list;
    do {
      const string_view before = line_;
      if (peek() == '"') {
        WordBuffer words;
        encode_string(quoted(), words);
        for (const uint32_t w : words) list.push_back(lit(w));
      } else if (accept("~")) {
        list.push_back(weak(accept("gone") ? Value{} : value()));
      } else if (const auto literal = peek() == '{' ? std::nullopt : to_number<uint32_t>(word())) {
        list.push_back(lit(*literal));
      } else {
        line_ = before;
        list.push_back(value());
      }
    } while (accept(","));
    return list;
  }

  void mark(Marks& marks) {
    string_view name = word();
    if (name == "inbounds" || name == "table") {
      (name == "table" ? marks.table : marks.in_bounds) = true;
      return;
    }
    WordBuffer words;
    const bool on_member = line_.starts_with(':') && accept(":");
    if (on_member) words.push_back(number(name));
    if (on_member && peek() == '"') {
      encode_string(quoted(), words);
      return append_annotation(marks.member_names, OpMemberName, words);
    }
    words.push_back(spelled(decoration_spellings(), on_member ? word() : name));
    Op op = on_member ? OpMemberDecorate : OpDecorate;
    if (accept("(")) {
      if (peek() == '"') op = on_member ? OpMemberDecorateString : OpDecorateString;
      for (const Operand argument : operands()) {
        words.push_back(argument.word);
        if (argument.kind != Operand::Kind::Id) continue;
        op = on_member ? kOpMemberDecorateId : Op{OpDecorateId};
        m_.set_flag(argument.value(), kPinned);
      }
      expect(")");
    }
    append_annotation(marks.decorations, op, words);
  }

  Marks marks() {
    Marks found;
    while (accept("!")) mark(found);
    return found;
  }

  // The node that `name` is about to define, annotated.
  Value introduce(string_view name, const Marks& marks) {
    const Value node = name.empty() ? m_.reserve() : named(name);
    if (!m_.is_erased(node)) fail(string(name) + " is defined twice");
    m_.set_decorations(node, m_.annotations.intern(marks.decorations));
    m_.set_flag(node, kInBounds, marks.in_bounds);
    m_.set_flag(node, kConstantTable, marks.table);
    m_.set_names(node, names_for(name, marks));
    return node;
  }

  Names names_for(string_view name, const Marks& marks) {
    WordBuffer names;
    if (name.size() > 1 && !to_number<uint32_t>(name.substr(1))) {
      WordBuffer text;
      encode_string(name.substr(1), text);
      append_annotation(names, OpName, text);
    }
    names.append(marks.member_names);
    return m_.annotations.add_names(names);
  }

  void statement() {
    if (accept("func ")) return function();
    if (accept("entry ")) return entry_point();
    if (peek() == '^') return block();
    if (accept("}")) {
      function_ = {};
      block_ = {};
    } else if (accept("version 1.")) {
      m_.version = 0x10000 | number(word()) << 8U;
    } else if (accept("forward ")) {
      const Value pointer = named(word());
      expect(",");
      if (!m_.is_erased(pointer)) fail("a pointer type is defined twice");
      m_.define(pointer, OpTypePointer, {}, OperandList{lit(number(word())), void_type(m_)});
      m_.set_flag(pointer, kForwardPointer);
    } else {
      instruction();
    }
  }

  void entry_point() {
    EntryPoint entry;
    entry.model = number(word());
    expect(",");
    entry.function = Func(value());
    expect(",");
    entry.name = quoted();
    while (accept(",")) entry.interface.push_back(value());
    m_.entry_points.push_back(std::move(entry));
  }

  void function() {
    const string_view name = word();
    std::vector<Value> parameters;
    expect("(");
    while (!accept(")")) {
      const string_view parameter = word();
      expect(":");
      const Type parameter_type = type();
      m_.define(parameters.emplace_back(introduce(parameter, marks())), OpFunctionParameter, parameter_type, {});
      accept(",");
    }
    const Type result = accept("->") ? type() : void_type(m_);
    const uint32_t control = accept("control") ? number(word()) : 0;
    const Func fn = m_.add_function(result, control, introduce(name, marks()));
    m_.body(fn).parameters = std::move(parameters);
    if (accept("{")) function_ = fn;
  }

  void block() {
    const Value label = named(word());
    if (!function_ || !m_.is_erased(label)) fail("a block is outside a function, or defined twice");
    block_ = m_.add_block(function_, label);
    expect(":");
    if (accept("loop") || accept("selection")) m_.rewrite(block_, OpLabel, operands());
  }

  void instruction() {
    string_view name;
    Type result;
    if (peek() == '%') {
      name = word();
      if (accept(":")) result = type();
      expect("=");
    }
    const string_view mnemonic = word();
    const std::optional<Op> op = opcode_named(mnemonic);
    if (!op) fail("'" + string(mnemonic) + "' is not an opcode");
    if (*op == OpLabel || *op == OpFunction) fail("blocks and functions have a syntax of their own");
    if (result && is_type_op(*op)) fail("a type has no type");
    Operands list;
    if (*op == OpVariable && !is_pointer(m_, result)) fail("a variable needs a pointer type");
    if (*op == OpVariable) list.push_back(lit(m_.literal(result, 0)));
    list.append(operands());
    if (!name.empty() && !result && !is_type_op(*op)) result = implied_type(m_, *op, list);
    define(name, *op, result, list, marks());
  }

  void define(string_view name, Op op, Type result, OperandSpan list, const Marks& marks) {
    const DecorationSet decorations = m_.annotations.intern(marks.decorations);
    const auto known = values_.find(string(name));
    if (known != values_.end() && m_.has_flag(known->second, kForwardPointer)) {
      m_.set_decorations(known->second, decorations);
      return complete_forward_pointer(m_, known->second, op, list);
    }
    if (known != values_.end() && !m_.is_erased(known->second)) fail(string(name) + " is defined twice");
    if ((is_type_op(op) && op != OpTypeStruct && op != OpTypeOpaque) ||
        (op >= OpConstantTrue && op <= OpConstantComposite)) {
      const Value shared = m_.intern(op, result, list, decorations);
      if (known != values_.end()) m_.replace(known->second, shared);
      if (!name.empty()) values_[string(name)] = shared;
      m_.set_names(shared, names_for(name, marks));
      if (m_.has_trait(shared, kBuiltIn)) m_.globals.push_back(shared);
      return;
    }
    const Value node = introduce(name, marks);
    m_.define(node, op, result, list);
    m_.set_flag(node, kUntypedResult, !name.empty() && !result);
    if (function_) return place_in_function(node);
    note_features(m_, node);
    if (op == OpExtInstImport) m_.set_extra(node, static_cast<uint32_t>(ext_set_named(m_.string_operand(node))));
    if (!is_type_op(op)) section_for(op).push_back(node);
  }

  void place_in_function(Value node) {
    if (m_.op(node) == OpVariable || m_.op(node) == kOpUntypedVariable)
      return m_.body(function_).locals.push_back(node);
    if (!block_) block_ = m_.add_block(function_);
    m_.place(node, block_);
    m_.features.has_debug_records |= is_debug_record(m_.op(node));
  }

  std::vector<Value>& section_for(Op op) {
    if (op == OpCapability || op == OpExtension || op == OpExtInstImport || op == OpMemoryModel) return m_.preamble;
    if (op == OpExecutionMode || op == OpExecutionModeId) return m_.execution_modes;
    if (string_position(op) != kNone) return m_.sources;
    return m_.functions.empty() ? m_.globals : m_.trailer;
  }

  Module& m_;
  string_view line_;
  uint32_t line_number_ = 0, nesting_ = 0;
  std::unordered_map<string, Value> values_;
  Func function_;
  Block block_;
};

}  // namespace

std::unique_ptr<Module> parse_ir(std::string_view text) {
  auto m = std::make_unique<Module>();
  Parser parser(*m);
  try {
    parser.run(text);
  } catch (const InputError& error) {
    throw InputError("line " + std::to_string(parser.line_number()) + ": " + error.what());
  }
  return m;
}

}  // namespace hone
